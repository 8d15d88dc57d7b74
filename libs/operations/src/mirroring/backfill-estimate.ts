import { setImmediate } from 'node:timers/promises';
import type { HistoryEntry } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { BackfillResult } from '../contracts/backfill.ts';
import {
  BackfillPlanner,
  type BackfillRequest,
  createFirstPartFilter,
  POSTS_PER_TRANSACTION,
} from './backfill-plan.ts';
import { BackfillTotals, getQuasirandomFraction, MAX_EXACT_POSTS } from './backfill-totals.ts';

/** The entries that one query reads. */
const SCAN_PAGE_SIZE = 5000;

/** A figure is extrapolated from at least this many posts. */
const MIN_SAMPLE_SIZE = 100;

/** The factor by which a sample with too few accepted posts grows, at most. */
const MAX_SAMPLE_GROWTH = 100;

/** The post that starts with `messageId`, which represents `weight` posts. */
interface SampledPost {
  messageId: number;
  weight: number;
}

type Estimate = Omit<BackfillResult, 'queued'>;

/**
 * Plans posts and rolls that back: all candidates if there are at most `MAX_EXACT_POSTS`, and otherwise a sample. The
 * sample grows until the routes accept `MIN_SAMPLE_SIZE` of its posts, so a low count, and 0 in particular, is exact.
 */
export async function estimateBackfill(context: OperationContext, request: BackfillRequest): Promise<Estimate> {
  const planner = new BackfillPlanner(context, request);
  const targets = await context.store.runAndRollBack((transaction) => planner.resolveTargets(transaction));
  const candidateGroups = [...(await groupHistory(context, request))]
    .filter(([finishedIds]) => targets.some(({ accountId }) => !JSON.parse(finishedIds).includes(accountId)))
    .map(([, messageIds]) => messageIds);
  const candidateCount = candidateGroups.reduce((sum, messageIds) => sum + messageIds.length, 0);

  for (let interval = Math.ceil(Math.min(candidateCount, request.limit) / MAX_EXACT_POSTS); ;) {
    const sample = candidateGroups
      .flatMap((ids) => takeSample(ids, interval))
      .sort((a, b) => a.messageId - b.messageId);
    const { estimate, acceptedCount } = await planSample(context, request, planner, sample);
    if (sample.length === candidateCount) return estimate;
    if (acceptedCount >= MIN_SAMPLE_SIZE) return { ...estimate, approximate: true };
    interval = Math.ceil(interval * Math.max(acceptedCount / (2 * MIN_SAMPLE_SIZE), 1 / MAX_SAMPLE_GROWTH));
  }
}

/**
 * The first message id of each post in the range, by `finishedAccountIds`. Each group is sampled separately, so the few
 * posts that one account lacks are not lost among the many that another lacks.
 */
async function groupHistory(
  { store }: OperationContext,
  { chat, range }: BackfillRequest,
): Promise<Map<HistoryEntry['finishedAccountIds'], number[]>> {
  const groups = new Map<string, number[]>();
  const isFirstPart = createFirstPartFilter();
  for (let { fromId } = range; ; await setImmediate()) {
    const page = store.social.backfill.listHistory(chat.id, { ...range, fromId, limit: SCAN_PAGE_SIZE });
    for (const { messageId, mediaGroupId, finishedAccountIds } of page) {
      if (isFirstPart(mediaGroupId)) groups.getOrInsertComputed(finishedAccountIds, () => []).push(messageId);
    }
    const last = page[SCAN_PAGE_SIZE - 1];
    if (!last) return groups;
    fromId = last.messageId + 1;
  }
}

/** One post from each run of at most `maxInterval` of `messageIds`. */
function takeSample(messageIds: number[], maxInterval: number): SampledPost[] {
  const interval = Math.min(maxInterval, Math.ceil(messageIds.length / (2 * MIN_SAMPLE_SIZE)));
  return Array.from({ length: Math.ceil(messageIds.length / interval) }, (_, index) => {
    const weight = Math.min(interval, messageIds.length - index * interval);
    const offset = Math.floor(getQuasirandomFraction(index) * weight);
    return { messageId: messageIds[index * interval + offset] as number, weight };
  });
}

async function planSample(
  context: OperationContext,
  { chat, limit, onProgress }: BackfillRequest,
  planner: BackfillPlanner,
  sample: SampledPost[],
): Promise<{ estimate: Estimate; acceptedCount: number }> {
  const totals = new BackfillTotals(context);
  let acceptedCount = 0;
  for (let start = 0; start < sample.length && totals.postCount < limit; start += POSTS_PER_TRANSACTION) {
    if (start > 0) await planner.pause();
    const weights = new Map(
      sample.slice(start, start + POSTS_PER_TRANSACTION).map((post) => [post.messageId, post.weight]),
    );
    const acceptedPosts = await context.store.runAndRollBack((transaction) => {
      const messages = [...weights.keys()].flatMap((id) =>
        transaction.social.backfill.listMessages(chat.id, { fromId: id, toId: id, limit: 1 }),
      );
      return planner.planPosts(transaction, messages);
    });
    for (const planned of acceptedPosts) {
      if (totals.postCount >= limit) break;
      await totals.add(planned, Math.min(weights.get(planned.messageId) ?? 1, limit - totals.postCount));
      acceptedCount += 1;
    }
    onProgress?.(Math.max((start + POSTS_PER_TRANSACTION) / sample.length, totals.postCount / limit), totals.postCount);
  }
  return { estimate: totals.getResult(), acceptedCount };
}
