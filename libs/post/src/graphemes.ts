import { lazy } from '@tgmirror/base';

const getSegmenter = lazy(() => new Intl.Segmenter('en', { granularity: 'grapheme' }));
const getWordSegmenter = lazy(() => new Intl.Segmenter('en', { granularity: 'word' }));

export const listGraphemeStarts = (text: string): number[] =>
  Array.from(getSegmenter().segment(text), ({ index }) => index);

export const listWordStarts = (text: string): number[] =>
  Array.from(getWordSegmenter().segment(text), ({ index }) => index);

/** Returns a function that maps an offset in `text` to the start of the grapheme that contains it. */
export function createGraphemeLocator(text: string): (offset: number) => number {
  const graphemes = getSegmenter().segment(text);
  return (offset) => graphemes.containing(offset)?.index ?? offset;
}

/** Truncates to `maxLength` UTF-16 code units, which is within that limit however a network counts characters. */
export function truncateText(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, createGraphemeLocator(text)(maxLength - 1))}…`;
}

/** Common Latin, Greek, Cyrillic, Arabic and Chinese characters. Two of them never belong to the same grapheme. */
const STANDALONE = String.raw`\n -~\u00a0-\u02ff\u0370-\u0482\u048a-\u052f\u0621-\u064a\u0671-\u06d3\u2010-\u2027\u3001\u3002\u4e00-\u9fff\uff01-\uff5e`;
/** A range whose graphemes only a segmenter can count: other characters, with one standalone character on each side. */
const COMPLEX_RANGE = new RegExp(`[${STANDALONE}]?(?:[^${STANDALONE}]+[${STANDALONE}]?)+`, 'g');
const COMPLEX_CHARACTER = new RegExp(`[^${STANDALONE}]`);

/** Whether every code unit of `text` is known to be a grapheme of its own. */
export const isStandaloneText = (text: string): boolean => !COMPLEX_CHARACTER.test(text);

/** Whether `text` has at most `maxCount` graphemes. Segmenting is slow, so most of a usual text is counted without it. */
export function hasAtMostGraphemes(maxCount: number, text: string): boolean {
  if (text.length <= maxCount) return true;
  const complexRanges = text.match(COMPLEX_RANGE) ?? [];
  let count = text.length;
  for (const range of complexRanges) count -= range.length;
  if (count > maxCount) return false;
  for (const range of complexRanges) {
    for (const _ of getSegmenter().segment(range)) if (++count > maxCount) return false;
  }
  return true;
}
