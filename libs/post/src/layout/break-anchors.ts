import { crc32 } from 'node:zlib';
import type { BreakAnchor } from '../part.ts';
import { getSegmentText } from '../segments.ts';
import type { Span } from '../span.ts';
import type { BreakCandidate } from './break-candidates.ts';

const CONTEXT_LENGTH = 12;

const hashBefore = (text: string, end: number): number => crc32(text.slice(Math.max(0, end - CONTEXT_LENGTH), end));
const hashAfter = (text: string, start: number): number => crc32(text.slice(start, start + CONTEXT_LENGTH));

export function createAnchor(text: string, { end, start }: Omit<BreakCandidate, 'cost'>): BreakAnchor {
  return [end, hashBefore(text, end), hashAfter(text, start)];
}

/** Returns the anchors of a thread whose undivided text is not at hand. It assumes one space at each break. */
export function describeBreaks(parts: Span[][]): BreakAnchor[] {
  const texts = parts.map(getSegmentText);
  const text = texts.join(' ');
  let end = -1;
  return texts.slice(0, -1).map(({ length }) => {
    end += length + 1;
    return createAnchor(text, { end, start: end + 1 });
  });
}

/**
 * Returns, for each candidate that is a published break, the index of that break. The text on one side must be
 * unchanged. Of several matches, one with both sides unchanged wins, and then the nearest.
 */
export function matchAnchors(
  text: string,
  candidates: readonly BreakCandidate[],
  anchors: readonly BreakAnchor[],
): Map<BreakCandidate, number> {
  const matches = new Map<BreakCandidate, number>();
  if (anchors.length === 0) return matches;
  const currentAnchors = candidates.map((candidate) => createAnchor(text, candidate));
  let shift = 0;
  for (const [breakIndex, [offset, before, after]] of anchors.entries()) {
    let best: { candidate?: BreakCandidate; score: number } = { score: 0 };
    for (const [index, current] of currentAnchors.entries()) {
      const sideCount = Number(current[1] === before) + Number(current[2] === after);
      const score = sideCount && sideCount + 1 / (2 + Math.abs(current[0] - offset - shift));
      if (score > best.score) best = { candidate: candidates[index], score };
    }
    if (!best.candidate) continue;
    matches.set(best.candidate, breakIndex);
    shift = best.candidate.end - offset;
  }
  return matches;
}
