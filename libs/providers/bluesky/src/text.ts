import { lazy } from '@tgmirror/base';
import { hasAtMostGraphemes } from '@tgmirror/post';

/** A lexicon's limits on a string. Both apply. */
export interface TextLimit {
  graphemes: number;
  bytes: number;
}

const getSegmenter = lazy(() => new Intl.Segmenter());

/** The longest run of whole graphemes from the start of `text` that is within the limit. */
export function truncateText(text: string, limit: TextLimit): string {
  // A UTF-16 unit is at most one grapheme and three bytes, so most text needs no segmenting.
  if (text.length <= limit.graphemes && text.length * 3 <= limit.bytes) return text;
  let graphemes = 0;
  let bytes = 0;
  for (const { segment, index } of getSegmenter().segment(text)) {
    graphemes += 1;
    bytes += Buffer.byteLength(segment);
    if (graphemes > limit.graphemes || bytes > limit.bytes) return text.slice(0, index);
  }
  return text;
}

export function isWithinLimit(text: string, limit: TextLimit): boolean {
  return Buffer.byteLength(text) <= limit.bytes && hasAtMostGraphemes(limit.graphemes, text);
}

/** A BCP 47 tag from user input such as `en_US`. Undefined if invalid, as the server would reject the post. */
export function toLanguageTag(language: string): string | undefined {
  const tag = /^[a-z]{2,3}(?:[-_][a-z\d]{1,8})*\b/i.exec(language.trim())?.[0];
  try {
    return tag && Intl.getCanonicalLocales(tag.replaceAll('_', '-'))[0];
  } catch {
    return undefined;
  }
}
