import { HOUR, SECOND } from '@tgmirror/base';
import { RuleLimitError, type Style } from '@tgmirror/config';
import {
  type Format,
  formatDateLine,
  type Part,
  type Post,
  type Rendering,
  renderLegacyPost,
  renderPost,
  type ThreadLayout,
} from '@tgmirror/post';
import { computeFingerprint } from './fingerprint.ts';
import type { RemoteState, RenderInputs } from './publication.ts';
import type { PublishTask } from './publish-task.ts';
import { createStatusUpdate, type StatusUpdate } from './status.ts';
import { resolveTransformedPost } from './transform.ts';

/** A post that is first published later than this would look like news, so it is backdated or carries its date. */
const MAX_UNDATED_AGE_MS = 6 * HOUR;
/** The milliseconds that a backdated thread may span, and the number of such ranges in a second. */
const BACKDATE_SPAN_MS = 20;
const BACKDATE_SPAN_COUNT = SECOND / BACKDATE_SPAN_MS;

export type RenderTask = Pick<PublishTask, 'intent' | 'post' | 'style' | 'revision'>;

export interface PublicationRendering extends Rendering {
  /** To be stored with the first write. Absent while the rendering of version 0.1.0 applies. */
  inputs?: RenderInputs;
  renderCorrection(): Part[];
}

/**
 * Renders a publication without disturbing what readers see. A revision that is published, even in part, is rendered
 * from its stored inputs, whatever the configuration is now. An edit is rendered with the current style, and keeps the
 * published date line and, where it can, the published breaks. Returns a status if its transforms have yet to run or
 * skip it, or if a `replace` rule does not finish.
 */
export function renderPublication(
  task: RenderTask,
  remoteState: RemoteState,
  format: Format,
  now: number,
): PublicationRendering | StatusUpdate {
  try {
    return renderRevision(task, remoteState, format, now);
  } catch (error) {
    if (!(error instanceof RuleLimitError)) throw error;
    return createStatusUpdate(remoteState.parts.length > 0 ? 'outdated' : 'failed', 'rule-limit', error.message);
  }
}

function renderRevision(
  task: RenderTask,
  remoteState: RemoteState,
  format: Format,
  now: number,
): PublicationRendering | StatusUpdate {
  const { intent, post, revision } = task;
  const { unavailable, renderInputs: stored } = remoteState;
  const isPublished = remoteState.parts.length > 0;
  const mayRenderAgain = !isPublished || intent === 'replace';
  const isEdited = mayRenderAgain || stored?.revision !== revision;
  const style = stored && !isEdited ? applyStoredStyle(task.style, stored) : task.style;
  const renderCorrection = (source: { post: Post; style: Style }): Part[] =>
    renderPost(source.post, format, source.style, { unavailable, correction: true }).parts;

  let publishedLayout: ThreadLayout | undefined = isPublished ? stored?.layout : undefined;
  if (isPublished && !stored) {
    const legacy = renderLegacyPost(post, format, style, unavailable);
    const matches = compareWithSentParts(legacy.parts, remoteState);
    const isUnchanged = revision === 1 || isSameVersion(legacy.parts, matches, remoteState);
    if (isUnchanged && !mayRenderAgain) return { ...legacy, renderCorrection: () => renderCorrection({ post, style }) };
    if (matches.includes(true)) publishedLayout = legacy.layout;
  }
  const source = resolveTransformedPost(task, style, remoteState, format);
  if ('status' in source) return source;
  const { dateLine, backdate } =
    remoteState.postedAt === undefined && !isPublished ? describeLateness(task, format, now) : (stored ?? {});
  const options = { unavailable, dateLine, publishedLayout, isEdited };
  const { parts, omissions, layout } = renderPost(source.post, format, source.style, options);
  const inputs = { revision, style: pickContentStyle(style), layout, dateLine, backdate };
  return { parts, omissions, layout, inputs, renderCorrection: () => renderCorrection(source) };
}

function describeLateness(
  { post, style }: RenderTask,
  format: Format,
  now: number,
): Pick<RenderInputs, 'dateLine' | 'backdate'> {
  const writtenAt = post.date * SECOND;
  if (now - writtenAt <= MAX_UNDATED_AGE_MS) return {};
  if (!format.backdates) return { dateLine: formatDateLine(post.date, now, style) };
  return { backdate: writtenAt + (post.messageId % BACKDATE_SPAN_COUNT) * BACKDATE_SPAN_MS };
}

/** Returns the options on which the text of a part, or its choice of media, depends. */
function pickContentStyle(style: Partial<Style>): Partial<Style> {
  return {
    footer: style.footer,
    hidden_links: style.hidden_links,
    labels: style.labels,
    language: style.language,
    link_to_original: style.link_to_original,
    long_posts: style.long_posts,
    max_parts: style.max_parts,
    mentions: style.mentions,
    replace: style.replace,
    spoiler_label: style.spoiler_label,
    transforms: style.transforms,
    video: style.video,
  };
}

/** Whether `inputs` have the options of `style` on which the content depends. */
export function isRenderedWithStyle(inputs: RenderInputs, style: Style): boolean {
  return JSON.stringify(pickContentStyle(inputs.style)) === JSON.stringify(pickContentStyle(style));
}

function applyStoredStyle(currentStyle: Style, { style }: RenderInputs): Style {
  return { ...currentStyle, ...pickContentStyle(style) };
}

/** Returns, for each sent part, whether it has the content of the same index in `parts`. */
function compareWithSentParts(parts: Part[], remoteState: RemoteState): boolean[] {
  const fingerprints = parts.map(computeFingerprint);
  return remoteState.parts.map(({ stored }, index) => stored === fingerprints[index]);
}

/** Whether `parts` are the version that was last completed, or the one that is partly published. */
function isSameVersion(parts: Part[], matches: boolean[], { complete }: RemoteState): boolean {
  return complete ? complete.fingerprint === parts.map(computeFingerprint).join() : !matches.includes(false);
}
