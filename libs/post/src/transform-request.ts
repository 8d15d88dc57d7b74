import type { Style, TransformContext } from '@tgmirror/config';
import type { Format } from './format.ts';
import { applyFormatting } from './formatting.ts';
import type { Post, TextRun } from './post.ts';
import { applyReplaceRules, selectPreviewUrl } from './rules/replace.ts';
import { getSegmentText } from './segments.ts';
import { getVisibleBody, removeUnintendedLink, removeUnintendedPreview } from './visible-body.ts';

/** The transforms to run for one revision of a post on one account, and their input. */
export interface TransformRequest {
  names: string[];
  body: TextRun[];
  context: Pick<TransformContext, 'language' | 'revision' | 'source'>;
}

export type TransformOutcome =
  /** `body` is absent if every transform left the post as it is. */
  { kind: 'done'; body?: TextRun[] } | { kind: 'skipped'; reason: string } | { kind: 'failed'; reason: string };

/**
 * A transform receives the text as readers would see it: after `replace`, with quotation marks, and with spoilers
 * masked where the network cannot hide them. Those then survive a transform that returns no entities, as
 * do the tildes around strikethrough text.
 */
export function createTransformRequest(source: Post, revision: number, format: Format, style: Style): TransformRequest {
  const hasMarkup = format.renderMarkup !== undefined;
  const formatted = hasMarkup ? { ...source, body: applyFormatting(source.body, { keepsTildes: true }) } : source;
  const { post } = applyReplaceRules(formatted, style.replace);
  const { chatId, messageId, date, url } = post;
  // Without markup, the quotation marks are in the text now, and rendering must not add them again.
  const body = getVisibleBody(post, format, style).map(({ quoted, formattingRanges: _, ...run }) =>
    hasMarkup ? { ...run, quoted } : run,
  );
  const context = { language: style.language, revision, source: { chatId, messageId, date, url } };
  return { names: style.transforms ?? [], body, context };
}

/** Returns `source` with the `body` that its transforms produced. Render it without `replace`, which `body` includes. */
export function applyTransformedBody(source: Post, style: Style, body: TextRun[]): Post {
  const post = removeUnintendedPreview(applyReplaceRules(source, style.replace).post);
  const previewUrl = selectPreviewUrl(post.previewUrl, post.body.map(removeUnintendedLink), body);
  // An invisible link only selects the preview, so no transform receives it.
  const invisibleLinks = getSegmentText(body) ? post.body.filter((run) => run.invisibleLabel !== undefined) : [];
  return { ...post, body: [...body, ...invisibleLinks], previewUrl };
}
