import type { BreakCandidate } from './break-candidates.ts';
import type { TextMetrics } from './text-metrics.ts';

/** One text to divide into parts. */
export interface BreakProblem {
  metrics: TextMetrics;
  candidates: BreakCandidate[];
  /** The length that is appended to the first part. */
  reservedLength: number;
  /** The index of each break that readers already see. */
  publishedBreaks: Map<BreakCandidate, number>;
}

export interface BreakWeights {
  capacity: number;
  partCost: number;
  urlPartCost: number;
  /** Subtracted for each published break that is kept. It replaces the break's own cost. */
  publishedBreakBonus: number;
}

export interface BreakSolution {
  breaks: BreakCandidate[];
  cost: number;
  urlPartCount: number;
}

/** The cost of an empty part. It is quadratic in the unused capacity, so the sum is lowest for equal parts. */
const IMBALANCE_COST = 90;
/** A part with less content is a fragment, whose cost rises to `FRAGMENT_COST`. */
const MIN_CONTENT_LENGTH = 64;
const FRAGMENT_COST = 260;
/** A part with less content has only hashtags, links or a signature. */
const TRIVIAL_CONTENT_LENGTH = 6;
const NO_CONTENT_COST = 1500;
/** Feeds show the first part alone, so its ending matters most. */
const FIRST_BREAK_WEIGHT = 1.25;
/** A published break at another index keeps the text of the later parts, but they must be sent again. */
const SHIFTED_BREAK_BONUS_RATIO = 0.25;

/** Returns the breaks with the lowest total cost, or undefined if some range without a break exceeds the capacity. */
export function chooseBreaks(problem: BreakProblem, weights: BreakWeights): BreakSolution | undefined {
  const { lengths, contentLengths, urlCounts } = problem.metrics;
  const { capacity, partCost, urlPartCost, publishedBreakBonus } = weights;
  const textLength = lengths.length - 1;
  const nodes = [{ end: 0, start: 0, cost: 0 }, ...problem.candidates, { end: textLength, start: textLength, cost: 0 }];
  const minContentLength = Math.min(MIN_CONTENT_LENGTH, capacity / 4);
  // For each node: the metrics at the start of the next part, and the cheapest path to the node.
  const startLengths = new Int32Array(nodes.length).fill(-problem.reservedLength);
  const startContentLengths = new Int32Array(nodes.length);
  const startUrlCounts = new Int32Array(nodes.length);
  const totalCosts = new Float64Array(nodes.length);
  const partCounts = new Int32Array(nodes.length);
  const predecessors = new Int32Array(nodes.length);

  for (const [to, node] of nodes.entries()) {
    if (to === 0) continue;
    const endLength = lengths[node.end] ?? 0;
    const endContentLength = contentLengths[node.end] ?? 0;
    const endUrlCount = urlCounts[node.end] ?? 0;
    const publishedIndex = problem.publishedBreaks.get(node);
    let lowestCost = Number.POSITIVE_INFINITY;
    for (let from = to - 1; from >= 0; from--) {
      const partLength = endLength - (startLengths[from] ?? 0);
      if (partLength > capacity) break;
      const baseCost = (totalCosts[from] ?? 0) + partCost;
      // Without a bonus, the other costs only add to this lower bound.
      if (publishedIndex === undefined && baseCost + node.cost >= lowestCost) continue;
      const unusedRatio = 1 - partLength / capacity;
      const contentLength = endContentLength - (startContentLengths[from] ?? 0);
      let cost = baseCost + IMBALANCE_COST * unusedRatio * unusedRatio;
      if (contentLength < TRIVIAL_CONTENT_LENGTH) cost += NO_CONTENT_COST;
      else if (contentLength < minContentLength) cost += FRAGMENT_COST * (1 - contentLength / minContentLength);
      if (endUrlCount !== startUrlCounts[from]) cost += urlPartCost;
      if (publishedIndex === undefined) cost += node.cost * (from === 0 ? FIRST_BREAK_WEIGHT : 1);
      else cost -= publishedBreakBonus * (partCounts[from] === publishedIndex ? 1 : SHIFTED_BREAK_BONUS_RATIO);
      if (cost >= lowestCost) continue;
      lowestCost = cost;
      predecessors[to] = from;
    }
    totalCosts[to] = lowestCost;
    partCounts[to] = (partCounts[predecessors[to] ?? 0] ?? 0) + 1;
    startLengths[to] = lengths[node.start] ?? 0;
    startContentLengths[to] = contentLengths[node.start] ?? 0;
    startUrlCounts[to] = urlCounts[node.start] ?? 0;
  }

  const cost = totalCosts.at(-1) ?? 0;
  if (!Number.isFinite(cost)) return undefined;
  const path = [nodes.length - 1];
  while (path[0]) path.unshift(predecessors[path[0]] ?? 0);
  const urlPartCount = path
    .slice(1)
    .filter((to, index) => startUrlCounts[to] !== startUrlCounts[path[index] ?? 0]).length;
  return { breaks: path.slice(1, -1).flatMap((index) => nodes[index] ?? []), cost, urlPartCount };
}
