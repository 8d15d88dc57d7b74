import type { TextRun, VisualItem } from './post.ts';
import { maskSpoilers } from './runs.ts';
import { getSegmentText, sliceSegments, trimSegments } from './segments.ts';

const ALT_LINE = /^([ \t]*alt:[ \t]*)(\S.*)\n?/gim;

/** Splits `caption` into the values of its `Alt:` lines and the remaining runs. */
export function extractAltLines(caption: TextRun[]): { rest: TextRun[]; altTexts: string[] } {
  const rest: TextRun[] = [];
  const altTexts: string[] = [];
  let offset = 0;
  for (const { 0: line, 1: label = '', index } of getSegmentText(caption).matchAll(ALT_LINE)) {
    rest.push(...sliceSegments(caption, offset, index));
    offset = index + line.length;
    altTexts.push(getSegmentText(maskSpoilers(trimSegments(sliceSegments(caption, index + label.length, offset)))));
  }
  return { rest: altTexts.length > 0 ? trimSegments([...rest, ...sliceSegments(caption, offset)]) : caption, altTexts };
}

/**
 * Assigns `altTexts` to consecutive `visuals` from `ownIndex`, or from an earlier index if too few visuals follow.
 * Surplus texts are appended to the alt text of the last visual.
 */
export function assignAltTexts(visuals: VisualItem[], ownIndex: number, altTexts: string[]): void {
  const firstIndex = Math.max(0, Math.min(ownIndex, visuals.length - altTexts.length));
  for (const [index, alt] of altTexts.entries()) {
    const visual = visuals[Math.min(firstIndex + index, visuals.length - 1)];
    if (visual && visual.alt !== alt) visual.alt = visual.alt ? `${visual.alt}\n${alt}` : alt;
  }
}
