import type { Format } from '../format.ts';
import type { ThreadLayout } from '../part.ts';
import { getSegmentText, joinSegments, sliceSegments, trimSegments } from '../segments.ts';
import type { Span } from '../span.ts';
import type { FitPredicate } from '../split.ts';
import { BLANK_LINE } from '../thread.ts';
import { createAnchor, matchAnchors } from './break-anchors.ts';
import { listBreakCandidates } from './break-candidates.ts';
import { type BreakProblem, type BreakSolution, type BreakWeights, chooseBreaks } from './choose-breaks.ts';
import { measureText } from './text-metrics.ts';

/** One way to arrange a post's text, before it is divided. */
export interface Arrangement extends Omit<ThreadLayout, 'breaks'> {
  spans: Span[];
  /** Appended to the first part. */
  firstPartSuffix: Span[];
}

export interface ThreadConstraints {
  format: Format;
  fits: FitPredicate;
  /** The length that is available in each part. */
  capacity: number;
  maxParts: number;
  publishedLayout: ThreadLayout | undefined;
  /** Whether the post is edited since `publishedLayout`. If not, that layout is kept at any cost. */
  isEdited: boolean;
}

interface Plan extends BreakSolution {
  arrangement: Arrangement;
}

const PART_COST = 100;
/** Outweighs any break between words, since such a part costs many times more. */
const URL_PART_COST = 560;
/** Footnotes that save no part with a URL are used only to avoid a break between words. */
const NEEDLESS_FOOTNOTES_COST = 320;
/** Less than a part or a break inside a sentence, so hashtags move only where they fit. */
const TAGS_FIRST_BONUS = 90;
const PUBLISHED_LAYOUT_BONUS = 240;
const MIN_PRUNED_PART_COUNT = 3;
/** In code units, each of which may count twice. */
const UNBROKEN_SENTENCE_RATIO = 0.45;
const OVERRIDING_COST = 100_000;
/** The capacities to try in turn, if the estimated length of a part proves too low. */
const CAPACITY_RATIOS = [1, 0.99, 0.97, 0.93, 0.85, 0.7, 0.5, 0.35];

/** Divides the best of `arrangements`. Returns undefined if it finds no division into `maxParts` parts that fit. */
export function planThread(
  arrangements: Arrangement[],
  constraints: ThreadConstraints,
): { texts: Span[][]; layout: ThreadLayout } | undefined {
  const { format, fits, isEdited } = constraints;
  const problems = arrangements.map((arrangement) => ({
    arrangement,
    problem: createProblem(arrangement, constraints),
  }));
  for (const ratio of CAPACITY_RATIOS) {
    const weights = {
      capacity: Math.floor(constraints.capacity * ratio),
      partCost: PART_COST,
      urlPartCost: format.chargesForUrls ? URL_PART_COST : 0,
      publishedBreakBonus: isEdited ? PUBLISHED_LAYOUT_BONUS : OVERRIDING_COST,
    };
    const plans = problems.flatMap(({ arrangement, problem }) => {
      const solution = chooseWithinPartLimit(problem, weights, constraints.maxParts);
      return solution ? { ...solution, arrangement } : [];
    });
    const plan = selectPlan(plans, constraints.publishedLayout, weights.publishedBreakBonus);
    if (!plan) return undefined;
    const texts = divideText(plan);
    if (texts.every(fits)) return { texts, layout: describeLayout(plan) };
  }
  return undefined;
}

function createProblem(
  { spans, firstPartSuffix }: Arrangement,
  { format, capacity, maxParts, publishedLayout }: ThreadConstraints,
): BreakProblem {
  const text = getSegmentText(spans);
  // A long thread never needs a break inside a short sentence, unless it is published or the parts must be full.
  const needsEveryBreak =
    publishedLayout || Number.isFinite(maxParts) || text.length < MIN_PRUNED_PART_COUNT * capacity;
  const candidates = listBreakCandidates(spans, needsEveryBreak ? 0 : capacity * UNBROKEN_SENTENCE_RATIO);
  const suffix = firstPartSuffix.length > 0 ? [BLANK_LINE, ...firstPartSuffix] : [];
  return {
    metrics: measureText(spans, format),
    candidates,
    reservedLength: suffix.length > 0 ? (measureText(suffix, format).lengths.at(-1) ?? 0) : 0,
    publishedBreaks: matchAnchors(text, candidates, publishedLayout?.breaks ?? []),
  };
}

function chooseWithinPartLimit(
  problem: BreakProblem,
  weights: BreakWeights,
  maxParts: number,
): BreakSolution | undefined {
  const best = chooseBreaks(problem, weights);
  if (!best || best.breaks.length < maxParts) return best;
  const shortest = chooseBreaks(problem, { ...weights, partCost: 2 * OVERRIDING_COST });
  return shortest && shortest.breaks.length < maxParts ? shortest : undefined;
}

/** Returns the plan with the lowest cost, including the preferences between arrangements. */
function selectPlan(plans: Plan[], published: ThreadLayout | undefined, publishedBonus: number): Plan | undefined {
  const inlineUrlPartCounts = plans.filter((plan) => !plan.arrangement.footnotes).map((plan) => plan.urlPartCount);
  const getCost = ({ cost, urlPartCount, arrangement: { tagsFirst, footnotes } }: Plan): number => {
    const isPublished = published && published.tagsFirst === tagsFirst && published.footnotes === footnotes;
    const isNeedless = footnotes && !published?.footnotes && urlPartCount >= Math.min(...inlineUrlPartCounts);
    return (
      cost +
      (isNeedless ? NEEDLESS_FOOTNOTES_COST : 0) -
      (tagsFirst ? TAGS_FIRST_BONUS : 0) -
      (isPublished ? publishedBonus : 0)
    );
  };
  return plans.toSorted((a, b) => getCost(a) - getCost(b))[0];
}

function divideText({ breaks, arrangement: { spans, firstPartSuffix } }: Plan): Span[][] {
  return [0, ...breaks.map(({ start }) => start)].map((start, index) => {
    const text = trimSegments(sliceSegments(spans, start, breaks[index]?.end));
    return index === 0 ? joinSegments([text, firstPartSuffix], BLANK_LINE) : text;
  });
}

function describeLayout({ breaks, arrangement: { spans, tagsFirst, footnotes } }: Plan): ThreadLayout {
  const text = getSegmentText(spans);
  return { breaks: breaks.map((candidate) => createAnchor(text, candidate)), tagsFirst, footnotes };
}
