import { joinSegments } from './segments.ts';
import type { Span } from './span.ts';
import { type FitPredicate, type OffsetRanker, splitFirstPart } from './split.ts';

export const BLANK_LINE: Span = { text: '\n\n' };
const ELLIPSIS: Span = { text: '…' };

/** Splits `text` followed by `suffix` greedily. Returns undefined if more than `maxParts` are needed. */
export function splitGreedily(
  text: Span[],
  suffix: Span[],
  maxParts: number,
  fits: FitPredicate,
): Span[][] | undefined {
  const { parts, rest } = takeParts(joinSegments([text, suffix], BLANK_LINE), maxParts, fits);
  return rest.length === 0 ? parts : undefined;
}

/** Returns at most `maxParts` parts. The last ends with an ellipsis and the first of `suffixes` that fits with text. */
export function truncateThread(
  text: Span[],
  suffixes: Span[][],
  maxParts: number,
  fits: FitPredicate,
  rankOffsets?: OffsetRanker,
): Span[][] {
  const { parts, rest } = takeParts(text, maxParts - 1, fits, rankOffsets);
  for (const suffix of [...suffixes, []]) {
    const remainder = joinSegments([rest, suffix], BLANK_LINE);
    if (suffix.length > 0 && fits(remainder)) return [...parts, remainder];
    if (rest.length === 0) continue;
    const appendSuffix = (part: Span[]): Span[] => joinSegments([appendEllipsis(part), suffix], BLANK_LINE);
    const lastSplit = splitFirstPart(rest, (part) => fits(appendSuffix(part)), rankOffsets);
    if (fits(appendSuffix(lastSplit.part)))
      return [...parts, lastSplit.rest.length > 0 ? appendSuffix(lastSplit.part) : lastSplit.part];
  }
  return parts;
}

/** A network would parse an ellipsis adjacent to a link as part of the link. */
function appendEllipsis(part: Span[]): Span[] {
  const needsSpace = part.at(-1)?.atomic || /\p{P}/u.test(part.at(-1)?.text.at(-1) ?? '');
  return needsSpace ? [...part, { text: ' ' }, ELLIPSIS] : [...part, ELLIPSIS];
}

function takeParts(
  text: Span[],
  maxParts: number,
  fits: FitPredicate,
  rankOffsets?: OffsetRanker,
): { parts: Span[][]; rest: Span[] } {
  const parts: Span[][] = [];
  let rest = text;
  while (rest.length > 0 && parts.length < maxParts) {
    const split = splitFirstPart(rest, fits, rankOffsets);
    parts.push(split.part);
    rest = split.rest;
  }
  return { parts, rest };
}
