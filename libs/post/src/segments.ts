/** A text is a list of segments, each with its own attributes. Offsets are UTF-16 code units of the joined text. */
interface TextSegment {
  text: string;
  /** Offsets in `text`. */
  formattingRanges?: { start: number; end: number }[];
}

export function getSegmentText(segments: readonly TextSegment[]): string {
  let text = '';
  for (const segment of segments) text += segment.text;
  return text;
}

export function sliceSegments<T extends TextSegment>(
  segments: readonly T[],
  start: number,
  end = Number.POSITIVE_INFINITY,
): T[] {
  const sliced: T[] = [];
  let offset = 0;
  for (const segment of segments) {
    if (offset >= end) break;
    const textStart = Math.max(0, start - offset);
    const text = segment.text.slice(textStart, end - offset);
    if (text) sliced.push(text.length === segment.text.length ? segment : cropSegment(segment, text, textStart));
    offset += segment.text.length;
  }
  return sliced;
}

/** Returns `segment` with only `text`, which starts at its offset `start`. */
function cropSegment<T extends TextSegment>(segment: T, text: string, start: number): T {
  const { formattingRanges } = segment;
  if (!formattingRanges) return { ...segment, text };
  return { ...segment, text, formattingRanges: clipRanges(formattingRanges, start, start + text.length) };
}

/** Returns the parts of `ranges` between `start` and `end`, with offsets from `start`. */
export function clipRanges<T extends { start: number; end: number }>(ranges: T[], start: number, end: number): T[] {
  return ranges
    .filter((range) => range.start < end && range.end > start)
    .map((range) => ({ ...range, start: Math.max(range.start, start) - start, end: Math.min(range.end, end) - start }));
}

export function trimSegments<T extends TextSegment>(segments: readonly T[]): T[] {
  const text = getSegmentText(segments);
  return sliceSegments(segments, text.length - text.trimStart().length, text.trimEnd().length);
}

/** Joins the non-empty `texts` with `separator`. */
export function joinSegments<T extends TextSegment>(texts: readonly (readonly T[])[], separator: T): T[] {
  const joined: T[] = [];
  for (const text of texts) {
    if (text.length > 0 && joined.length > 0) joined.push(separator);
    for (const segment of text) joined.push(segment);
  }
  return joined;
}

/** Moves an offset that falls inside a surrogate pair to the pair's end. */
export const alignToCodePoint = (text: string, offset: number): number =>
  (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset;

/** Returns `segments` without `ranges`, which are sorted and disjoint. */
export function removeRanges<T extends TextSegment>(
  segments: readonly T[],
  ranges: readonly { start: number; end: number }[],
): T[] {
  const keptStarts = [0, ...ranges.map(({ end }) => end)];
  return keptStarts.flatMap((start, index) => sliceSegments(segments, start, ranges[index]?.start));
}
