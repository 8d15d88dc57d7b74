import { createGraphemeLocator, listWordStarts } from './graphemes.ts';
import { alignToCodePoint, getSegmentText, sliceSegments, trimSegments } from './segments.ts';
import type { Span } from './span.ts';

export type FitPredicate = (spans: Span[]) => boolean;

/** Returns the offsets up to `maxEnd` at which to try a split before any other, best first. */
export type OffsetRanker = (spans: Span[], maxEnd: number) => number[];

/** Large enough that most posts need one `fits` call, and small enough that the call is cheap. */
const INITIAL_PROBE_LENGTH = 512;
/** A break that fills less than this fraction of a part is skipped in favor of a lower-priority break. */
const MIN_FILL_RATIO = 1 / 3;
/** The number of code units after a split offset that `BREAK_PATTERNS` need to classify it. */
const LOOKAHEAD_LENGTH = 32;

/** In priority order: paragraph, line, sentence (strict, then loose), word. The split offset is the end of a match. */
const BREAK_PATTERNS = [
  /\S(?=[ \t]*\n\s*\n)/gu,
  /\S(?=[ \t]*\n)/gu,
  /[\p{Sentence_Terminal}…]["'»”’)\]]*(?=\s+[^\s\p{Ll}])|[。！？]+[」』）]*/gu,
  /[\p{Sentence_Terminal}…]["'»”’)\]]*(?=\s)/gu,
  /\S(?=[^\S\u00a0\u202f])/gu,
];

/** Splits trimmed `spans` at the highest-priority break whose prefix satisfies `fits`. `part` is never empty. */
export function splitFirstPart(
  spans: Span[],
  fits: FitPredicate,
  rankOffsets?: OffsetRanker,
): { part: Span[]; rest: Span[] } {
  const text = getSegmentText(spans);
  if (text.length <= INITIAL_PROBE_LENGTH && fits(spans)) return { part: spans, rest: [] };
  const slicePrefix = (end: number): Span[] => trimSegments(sliceSegments(spans, 0, end));
  const alignOffset = (offset: number): number => skipAtomicSpan(spans, alignToCodePoint(text, offset));
  const maxEnd = alignOffset(findLargestAccepted(text.length, (end) => fits(slicePrefix(alignOffset(end)))));
  if (maxEnd === text.length) return { part: spans, rest: [] };

  const splitAt = (end: number) => ({ part: slicePrefix(end), rest: trimSegments(sliceSegments(spans, end)) });
  const window = text.slice(0, maxEnd + LOOKAHEAD_LENGTH);
  const getGraphemeStart = createGraphemeLocator(window);
  for (const end of generateSplitOffsets(window, maxEnd, rankOffsets?.(spans, maxEnd))) {
    if (alignOffset(end) === end && getGraphemeStart(end) === end && (end === maxEnd || fits(slicePrefix(end))))
      return splitAt(end);
  }
  // Reached only if a link or a grapheme is longer than a whole part.
  const [first, ...others] = spans;
  if (first?.atomic) return splitFirstPart([{ ...first, atomic: false }, ...others], fits, rankOffsets);
  return splitAt(maxEnd || alignToCodePoint(text, 1));
}

/** Returns the largest integer up to `max` that satisfies `isAccepted`, or 0. Uses exponential, then binary search. */
function findLargestAccepted(max: number, isAccepted: (value: number) => boolean): number {
  let lowerBound = 0;
  let upperBound = Math.min(INITIAL_PROBE_LENGTH, max);
  while (isAccepted(upperBound)) {
    if (upperBound === max) return max;
    lowerBound = upperBound;
    upperBound = Math.min(upperBound * 2, max);
  }
  while (upperBound - lowerBound > 1) {
    const middle = (lowerBound + upperBound) >> 1;
    if (isAccepted(middle)) lowerBound = middle;
    else upperBound = middle;
  }
  return lowerBound;
}

/** Moves an `offset` that falls inside an atomic span to the end of that span. */
function skipAtomicSpan(spans: Span[], offset: number): number {
  let end = 0;
  for (const span of spans) {
    if (end >= offset) break;
    end += span.text.length;
    if (span.atomic && end > offset) return end;
  }
  return offset;
}

/**
 * Yields candidate split offsets up to `maxEnd` in priority order. Scripts without spaces fall through to word
 * boundaries, then to every offset.
 */
function* generateSplitOffsets(text: string, maxEnd: number, preferred: number[] = []): Generator<number> {
  yield* preferred;
  for (const pattern of BREAK_PATTERNS) {
    const ends = Array.from(text.matchAll(pattern), (match) => match.index + match[0].length);
    yield* ends.filter((end) => end <= maxEnd && end >= maxEnd * MIN_FILL_RATIO).reverse();
  }
  yield* listWordStarts(text)
    .filter((start) => start > 0 && start <= maxEnd)
    .reverse();
  for (let end = maxEnd; end > 0; end--) yield end;
}
