import { type Format, getLabels, type Omission, type Part } from '@tgmirror/post';
import { computeFingerprint } from './fingerprint.ts';
import type { RemoteState, RenderInputs } from './publication.ts';
import { type RenderTask, renderPublication } from './render-publication.ts';
import { createStatusUpdate, type StatusUpdate } from './status.ts';

export interface DesiredPart {
  part: Part;
  fingerprint: string;
  /** Stored with the part's write, so that the rest of the thread is rendered alike. */
  renderInputs?: RenderInputs;
}

/** What the network should store for a publication. */
export interface DesiredState {
  /** The index of `parts[0]` in the thread. Earlier parts stay unchanged, with a correction below them. */
  offset: number;
  parts: DesiredPart[];
  /** Whether changed parts are deleted and created again instead of edited. */
  replace: boolean;
  /** The fingerprint of the whole version. */
  fingerprint: string;
  omissions: Omission[];
  renderInputs?: RenderInputs;
  /** With `edits: auto`: renders this version as a correction, for a network that does not apply the edit. */
  renderCorrection?(includesMedia: boolean): DesiredPart[];
}

export const EMPTY_DESIRED_STATE: DesiredState = {
  offset: 0,
  parts: [],
  replace: false,
  fingerprint: '',
  omissions: [],
};

/** Returns the desired state, or the final status if nothing is to be sent. `preview` and the publisher both use it. */
export function computeDesiredState(
  task: RenderTask,
  remoteState: RemoteState,
  currentFormat: Format,
  now: number,
): DesiredState | StatusUpdate {
  const { intent, style } = task;
  if (intent === 'retract') return EMPTY_DESIRED_STATE;
  const { unavailable, complete, maxImages } = remoteState;
  const format = maxImages ? { ...currentFormat, maxImages } : currentFormat;
  const rendering = renderPublication(task, remoteState, format, now);
  if ('status' in rendering) return rendering;
  const { parts, omissions, inputs: renderInputs } = rendering;
  const isPublished = remoteState.parts.length > 0;
  const missingMedia = style.media_required ? omissions.filter((omission) => !omission.chosen) : [];
  if (missingMedia.length > 0) {
    const reason = `Media is required. ${describeOmissions(missingMedia)}`;
    return createStatusUpdate(isPublished ? 'outdated' : 'failed', 'media-required', reason);
  }
  if (parts.length === 0) {
    // The remote post shows content that the source no longer does, such as a photo that became a spoiler.
    const acceptsEdit = intent === 'replace' || style.edits !== 'ignore';
    // A rule or a transform never deletes a published post.
    const isEmptiedByRules = Boolean(style.replace?.length || style.transforms?.length) && task.post.body.length > 0;
    if (isPublished && !unavailable && acceptsEdit && !isEmptiedByRules) return { ...EMPTY_DESIRED_STATE, omissions };
    const reason = describeEmptyPost(omissions);
    if (isPublished) return createStatusUpdate('outdated', 'empty', reason);
    return unavailable
      ? createStatusUpdate('failed', 'media-unavailable', reason)
      : createStatusUpdate('skipped', 'empty', reason);
  }

  const toDesiredPart = (part: Part): DesiredPart => ({ part, fingerprint: computeFingerprint(part), renderInputs });
  const desiredParts = parts.map(toDesiredPart);
  const fingerprint = desiredParts.map((part) => part.fingerprint).join();
  const editMode = intent === 'replace' ? 'replace' : complete ? style.edits : 'auto';
  const replace = editMode === 'replace';
  const desiredState: DesiredState = { offset: 0, parts: desiredParts, replace, fingerprint, omissions, renderInputs };
  const renderCorrection = (includesMedia: boolean): DesiredPart[] => {
    const textParts = rendering.renderCorrection();
    return (includesMedia || textParts.length === 0 ? addMedia(textParts, parts, style) : textParts).map(toDesiredPart);
  };
  if (editMode === 'auto') return Object.assign(desiredState, { renderCorrection });
  if (!complete || editMode === 'replace') return desiredState;
  if (complete.fingerprint === fingerprint) return { ...desiredState, offset: complete.parts, parts: [] };
  if (editMode === 'ignore') return createStatusUpdate('outdated', 'edits-ignored', 'The route ignores edits.');
  return { ...desiredState, offset: complete.parts, parts: renderCorrection(false) };
}

/** Adds the media of `parts` to a correction's `textParts`. A correction without text has only its label. */
function addMedia(textParts: Part[], parts: Part[], style: RenderTask['style']): Part[] {
  const mediaParts = parts.filter(({ media }) => media.length > 0);
  const merged = mediaParts.map((part, index): Part => {
    const text = index === 0 ? getLabels(style).correction : '';
    const textPart = textParts[index] ?? { text, facets: [] };
    return { ...part, unescapedText: undefined, ...textPart, media: part.media, cardUrl: undefined };
  });
  return [...merged, ...textParts.slice(merged.length)];
}

export function describeEmptyPost(omissions: Omission[]): string {
  return `The post has nothing to show. ${describeOmissions(omissions)}`.trim();
}

export function describeOmissions(omissions: Omission[]): string {
  return omissions.map(({ what, reason }) => `Omitted ${what}: ${reason.replace(/\.$/, '')}.`).join(' ');
}
