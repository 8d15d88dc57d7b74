import { getAccountConfig } from '@tgmirror/publisher';
import type { OperationContext } from '../context.ts';
import type { BackfillResult } from '../contracts/backfill.ts';
import type { ParsedInput } from '../contracts/index.ts';
import { estimateBackfill } from './backfill-estimate.ts';
import {
  BackfillPlanner,
  type BackfillRequest,
  createFirstPartFilter,
  type PlannedPost,
  POSTS_PER_TRANSACTION,
} from './backfill-plan.ts';
import { BackfillTotals } from './backfill-totals.ts';
import { loadRoutedChat } from './stored-chat.ts';

export type BackfillOptions = ParsedInput<'backfill'> & Pick<BackfillRequest, 'onProgress'>;

export async function backfillHistory(context: OperationContext, options: BackfillOptions): Promise<BackfillResult> {
  const { account, since, until, limit = Infinity, yes, onProgress } = options;
  const chat = await loadRoutedChat(context, options.chat);
  if (account !== undefined) getAccountConfig(context.config.accounts, account);
  const range = { fromId: options.from_id, toId: options.to_id, since, until };
  const run = yes ? queueBackfill : estimateBackfill;
  return { queued: yes, ...(await run(context, { chat, account, range, limit, onProgress })) };
}

async function queueBackfill(
  context: OperationContext,
  request: BackfillRequest,
): Promise<Omit<BackfillResult, 'queued'>> {
  const { store } = context;
  const { chat, range, limit, onProgress } = request;
  const planner = new BackfillPlanner(context, request);
  const totals = new BackfillTotals(context);
  const isFirstPart = createFirstPartFilter();
  const messageCount = store.social.backfill.countMessages(chat.id, range);

  for (let { fromId } = range, readCount = 0; ; await planner.pause()) {
    const plannedPosts: PlannedPost[] = [];
    const page = await store.write((transaction) => {
      const messages = store.social.backfill.listMessages(chat.id, { ...range, fromId, limit: POSTS_PER_TRANSACTION });
      const unplanned = messages.filter(({ message }) => isFirstPart(message.media_group_id));
      const getCapacity = (): number => limit - totals.postCount - plannedPosts.length;
      do plannedPosts.push(...planner.planPosts(transaction, unplanned.splice(0, getCapacity())));
      while (unplanned.length > 0 && getCapacity() > 0);
      return messages;
    });
    for (const planned of plannedPosts) await totals.add(planned);
    const last = page[POSTS_PER_TRANSACTION - 1];
    if (!last || totals.postCount >= limit) return totals.getResult();
    fromId = last.message.message_id + 1;
    readCount += page.length;
    onProgress?.(Math.max(readCount / messageCount, totals.postCount / limit), totals.postCount);
  }
}
