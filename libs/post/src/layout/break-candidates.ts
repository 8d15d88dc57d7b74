import { createGraphemeLocator, listGraphemeStarts, listWordStarts } from '../graphemes.ts';
import { listMatches } from '../matches.ts';
import { getSegmentText } from '../segments.ts';
import type { Span } from '../span.ts';
import type { OffsetRanker } from '../split.ts';
import { BREAK_COSTS, getBreakCost } from './break-costs.ts';

/** A position at which one part can end and the next can start. */
export interface BreakCandidate {
  end: number;
  start: number;
  cost: number;
}

/** Breakable white space, or the position after ideographic punctuation and its closing marks. */
const BREAK = /[^\S\u00a0\u202f]\s*|[。！？，；、][。！？”’\p{Pe}]*(?![\s。！？”’\p{Pe}])/gu;
const SENTENCE_DELIMITER = /[.!?؟。！？]|[^\S\n]{0,8}\n|$/g;
const QUOTED_OR_BRACKETED = /«[^«»]*»|“[^“”]*”|「[^「」]*」|\([^()]*\)/g;
const GRAPHEME_EXTENDER = /[\p{M}\p{Emoji_Modifier}\u200c\u200d]/uy;
/** A longer range without a break is searched for word boundaries, and a longer word for grapheme boundaries. */
const MAX_UNBROKEN_LENGTH = 48;

const FORBIDDEN = 0xffff;
const INSIDE_QUOTATION_COST = 25;
const INSIDE_LABEL_COST = 700;
/** The cost of a truncated part that uses none of its capacity. */
const UNUSED_CAPACITY_COST = 750;

/** Returns the possible breaks of trimmed `spans`, in order. A sentence of at most `unbrokenLength` gets none between words. */
export function listBreakCandidates(spans: readonly Span[], unbrokenLength = 0): BreakCandidate[] {
  const text = getSegmentText(spans);
  const surcharges = computeSurcharges(spans, text);
  const candidates: BreakCandidate[] = [];
  const addCandidate = (end: number, start: number, cost: number): void => {
    const surcharge = surcharges[start] ?? 0;
    GRAPHEME_EXTENDER.lastIndex = start;
    if (surcharge !== FORBIDDEN && !GRAPHEME_EXTENDER.test(text))
      candidates.push({ end, start, cost: cost + surcharge });
  };
  const divideRange = (from: number, to: number): void => {
    if (to - from <= Math.max(MAX_UNBROKEN_LENGTH, unbrokenLength)) return;
    if (surcharges[(from + to) >> 1] === FORBIDDEN || text.slice(from, to).includes(' ')) return;
    for (const [offset, cost] of listUnspacedBreaks(text.slice(from, to)))
      addCandidate(from + offset, from + offset, cost);
  };
  const matches = unbrokenLength > 0 ? listBreakMatches(text, unbrokenLength) : listMatches(BREAK, text);
  let previousStart = 0;
  for (const { index, 0: match } of matches) {
    const start = index + match.length;
    const end = match.trim() ? start : index;
    divideRange(previousStart, end);
    if (start < text.length && end > previousStart) addCandidate(end, start, getBreakCost(text, end, start));
    previousStart = start;
  }
  divideRange(previousStart, text.length);
  return candidates;
}

/** Yields the matches of `BREAK`, without those between the words of a short sentence. */
function* listBreakMatches(text: string, unbrokenLength: number): Generator<RegExpExecArray> {
  const breakPattern = new RegExp(BREAK);
  let start = 0;
  for (const { index } of text.matchAll(SENTENCE_DELIMITER)) {
    breakPattern.lastIndex = Math.max(breakPattern.lastIndex, index - start <= unbrokenLength ? index : start);
    start = index;
    while (breakPattern.lastIndex <= index) {
      const match = breakPattern.exec(text);
      if (!match) return;
      yield match;
    }
  }
}

/** Ranks the breaks for one part of a truncated post, which should also be as full as possible. */
export const rankTruncationOffsets: OffsetRanker = (spans, maxEnd) => {
  const getCost = ({ end, cost }: BreakCandidate): number => cost + UNUSED_CAPACITY_COST * (1 - end / maxEnd);
  return listBreakCandidates(spans)
    .filter(({ end }) => end <= maxEnd)
    .sort((a, b) => getCost(a) - getCost(b))
    .map(({ end }) => end);
};

/** Returns the additional cost of starting a part at each offset. */
function computeSurcharges(spans: readonly Span[], text: string): Uint16Array {
  const surcharges = new Uint16Array(text.length + 1);
  for (const { index, 0: match } of listMatches(QUOTED_OR_BRACKETED, text)) {
    surcharges.fill(INSIDE_QUOTATION_COST, index + 1, index + match.length);
  }
  let offset = 0;
  for (const { text: spanText, atomic, labelLength } of spans) {
    if (labelLength) surcharges.fill(INSIDE_LABEL_COST, Math.max(0, offset - labelLength + 1), offset);
    // Of the atomic spans, only linked words contain white space.
    if (atomic)
      surcharges.fill(/\s/.test(spanText) ? INSIDE_LABEL_COST : FORBIDDEN, offset + 1, offset + spanText.length);
    if (labelLength) surcharges[offset] = FORBIDDEN;
    offset += spanText.length;
  }
  return surcharges;
}

function listUnspacedBreaks(text: string): [offset: number, cost: number][] {
  const getGraphemeStart = createGraphemeLocator(text);
  const wordStarts = listWordStarts(text).filter((start) => getGraphemeStart(start) === start);
  return wordStarts.flatMap((start, index) => {
    const word = text.slice(start, wordStarts[index + 1]);
    const isMisleading = /^\p{P}/u.test(word) || /[\p{Ps}\p{Pi}:：]/u.test(text.charAt(start - 1));
    const offsets = word.length > MAX_UNBROKEN_LENGTH ? listGraphemeStarts(word) : [0];
    const wordCost = isMisleading ? BREAK_COSTS.misleading : BREAK_COSTS.unspacedWord;
    return offsets
      .filter((offset) => start + offset > 0)
      .map((offset): [number, number] => [start + offset, offset === 0 ? wordCost : BREAK_COSTS.grapheme]);
  });
}
