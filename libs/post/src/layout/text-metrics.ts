import type { Format } from '../format.ts';
import { isStandaloneText } from '../graphemes.ts';
import { toMarkupSpan } from '../markup.ts';
import { listMatches } from '../matches.ts';
import { getSegmentText } from '../segments.ts';
import type { Span } from '../span.ts';
import { isUrlSpan } from '../spans.ts';

/** Prefix sums by offset in a text: the value for a range is the difference between those at its ends. */
export interface TextMetrics {
  /** An estimate of the length that the network counts. `Format.fits` has the exact rules. */
  lengths: Int32Array;
  /** The length of the author's own words, without hashtags, URLs, mentions and auxiliary text. */
  contentLengths: Int32Array;
  urlCounts: Int32Array;
}

/** What continues an emoji. Every network counts a whole emoji like its first code point. */
const EMOJI_TAIL = /\u200d\p{Extended_Pictographic}|[\ufe0f\u{e0020}-\u{e007f}\p{Emoji_Modifier}]|\u20e3/gu;
const COMBINING_MARKS = /[\p{M}\u200c]+/gu;
const FLAG = /\p{Regional_Indicator}{2}/gu;

export function measureText(spans: readonly Span[], format: Format): TextMetrics {
  const text = getSegmentText(spans);
  const weights = format.renderMarkup
    ? weighMarkup(spans, text.length, format.renderMarkup)
    : weighCodeUnits(text, format);
  const lengths = new Int32Array(text.length + 1);
  const contentLengths = new Int32Array(text.length + 1);
  const urlCounts = new Int32Array(text.length + 1);
  let offset = 0;
  let length = 0;
  let contentLength = 0;
  let urlCount = 0;
  for (const span of spans) {
    const end = offset + span.text.length;
    const isUrl = isUrlSpan(span);
    if (isUrl) urlCount++;
    if (isUrl && format.urlLength) {
      weights.fill(0, offset, end);
      length += format.urlLength + (span.text.startsWith('(') ? 2 : 0);
    }
    const hasContent = isContent(span);
    while (offset < end) {
      const weight = weights[offset++] ?? 0;
      length += weight;
      if (hasContent) contentLength += weight;
      lengths[offset] = length;
      contentLengths[offset] = contentLength;
      urlCounts[offset] = urlCount;
    }
  }
  return { lengths, contentLengths, urlCounts };
}

function isContent({ auxiliary, atomic, feature, text }: Span): boolean {
  if (auxiliary) return false;
  return atomic ? feature?.kind === 'link' && text.includes(' ') : /[^\s|,]/.test(text);
}

/** Spreads the length of each span's markup evenly over its code units. */
function weighMarkup(
  spans: readonly Span[],
  textLength: number,
  renderMarkup: NonNullable<Format['renderMarkup']>,
): Uint16Array {
  const weights = new Uint16Array(textLength);
  let offset = 0;
  for (const span of spans) {
    const ratio = renderMarkup([toMarkupSpan(span)]).length / span.text.length;
    for (let index = 0; index < span.text.length; index++) {
      weights[offset++] = Math.round((index + 1) * ratio) - Math.round(index * ratio);
    }
  }
  return weights;
}

function weighCodeUnits(text: string, { weighCharacter, links }: Format): Uint8Array {
  const weights = new Uint8Array(text.length);
  for (let offset = 0; offset < text.length; offset++) {
    const codePoint = text.codePointAt(offset) ?? 0;
    // An inert mention has a zero-width space after its sign.
    weights[offset] = codePoint === 0x40 && links === 'inline' ? 2 : (weighCharacter?.(codePoint) ?? 1);
    if (codePoint > 0xffff) offset++;
  }
  if (isStandaloneText(text)) return weights;
  for (const pattern of weighCharacter ? [EMOJI_TAIL] : [EMOJI_TAIL, COMBINING_MARKS]) {
    for (const { index, 0: match } of listMatches(pattern, text)) weights.fill(0, index, index + match.length);
  }
  for (const { index } of listMatches(FLAG, text)) weights[index + 2] = 0;
  return weights;
}
