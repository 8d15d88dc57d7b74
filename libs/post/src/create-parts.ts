import type { Style } from '@tgmirror/config';
import { escapeForAutolinking } from './autolinking.ts';
import { composeText } from './compose.ts';
import type { Format } from './format.ts';
import type { Gallery } from './galleries.ts';
import type { Part } from './part.ts';
import type { Span } from './span.ts';

/** A post after its text and media are divided into parts. */
interface DividedPost {
  texts: Span[][];
  galleries: Gallery[];
  contentWarning: string | undefined;
  previewUrl: string | undefined;
}

type PartText = Pick<Part, 'text' | 'unescapedText' | 'facets'>;

export function getMaxParts({ long_posts, max_parts = Number.POSITIVE_INFINITY }: Style): number {
  return long_posts === 'truncate' ? 1 : max_parts;
}

export function createParts(
  { texts, galleries, contentWarning, previewUrl }: DividedPost,
  format: Format,
  style: Style,
): Part[] {
  const parts: Part[] = [];
  for (let index = 0; index < Math.max(texts.length, galleries.length); index++) {
    const partText = composePart(texts[index] ?? [], format, contentWarning);
    parts.push(createPart(partText, galleries[index], contentWarning, style));
  }
  if (style.unlisted_continuations) for (const part of parts.slice(1)) part.unlistedContinuation = true;
  if (format.linkCards && previewUrl && galleries.length === 0) addCard(parts, previewUrl);
  if (format.selfLabels && (style.self_labels || style.spoiler_label)) for (const part of parts) addLabels(part, style);
  return parts;
}

/** Skips escaping if the result is too long, which happens only in a thread that version 0.1.0 divided. */
function composePart(spans: Span[], format: Format, contentWarning: string | undefined): PartText {
  const unescaped = composeText(spans, format);
  if (format.links === 'facets') return unescaped;
  const escapedSpans = escapeForAutolinking(spans, format);
  if (escapedSpans.every((span, index) => span === spans[index])) return unescaped;
  const escaped = composeText(escapedSpans, format);
  if (escaped.text === unescaped.text || !format.fits(escaped.text, contentWarning)) return unescaped;
  return { ...escaped, unescapedText: unescaped.text };
}

function createPart(
  { text, facets, unescapedText }: PartText,
  gallery: Gallery | undefined,
  contentWarning: string | undefined,
  { language, visibility }: Style,
): Part {
  const part: Part = { text, facets, media: gallery?.media ?? [] };
  if (unescapedText) part.unescapedText = unescapedText;
  // Mastodon would display the content warning of a part without text as its text.
  if (contentWarning && part.text) part.contentWarning = contentWarning;
  if (part.contentWarning || gallery?.sensitive) part.sensitive = true;
  if (language) part.language = language;
  if (visibility) part.visibility = visibility;
  return part;
}

/** Self-labels apply to media and link cards, so a part with neither gets none. */
function addLabels(part: Part, { self_labels = [], spoiler_label }: Style): void {
  const labels = new Set(part.sensitive && spoiler_label ? [...self_labels, spoiler_label] : self_labels);
  if (labels.size > 0 && (part.media.length > 0 || part.cardUrl)) part.labels = [...labels];
}

/** Adds the link card to the part that links to `url`, or else to the first part. */
function addCard(parts: Part[], url: string): void {
  const part =
    parts.find(({ facets }) => facets.some((facet) => facet.kind === 'link' && facet.url === url)) ?? parts[0];
  if (part) part.cardUrl = url;
}
