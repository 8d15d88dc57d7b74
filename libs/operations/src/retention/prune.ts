import { DAY, SECOND } from '@tgmirror/base';
import type { Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { RemovalCounts } from '../contracts/retention.ts';
import {
  createRemovalCounts,
  deleteFiles,
  readPages,
  removeCachedFiles,
  removeMessages,
  type SourcePart,
  toSourcePart,
} from './removal.ts';

const EXPIRED_FILE_OMISSION = 'the file is older than retention.media_days';

/** Applies `retention`, in short transactions. It is safe to interrupt, and to run in several processes at once. */
export async function pruneStore(context: OperationContext, signal?: AbortSignal): Promise<RemovalCounts> {
  const { message_days: messageDays, media_days: mediaDays } = context.config.retention;
  const counts = createRemovalCounts();
  const now = context.clock.now();
  if (messageDays) await pruneMessages(context, now - messageDays * DAY, counts, signal);
  if (messageDays) await pruneUpdates(context, now - messageDays * DAY, counts, signal);
  if (mediaDays) await pruneFiles(context, now - mediaDays * DAY, counts, signal);
  return counts;
}

const toUnixSeconds = (time: number): number => Math.floor(time / SECOND);

async function pruneMessages(
  context: OperationContext,
  cutoff: number,
  counts: RemovalCounts,
  signal?: AbortSignal,
): Promise<void> {
  const { store } = context;
  for await (const rowIds of readPages((after) => store.scans.scanOldMessages(toUnixSeconds(cutoff), after), signal)) {
    const removed = await store.write((transaction) => {
      const finished = listFinishedMessages(transaction, rowIds);
      removeMessages(context, transaction, finished, counts);
      return finished;
    });
    await removeCachedFiles(context, removed);
  }
}

/** The bot's last membership in each chat is kept, because `status` reports a removal from it. */
async function pruneUpdates(
  { store }: OperationContext,
  cutoff: number,
  counts: RemovalCounts,
  signal?: AbortSignal,
): Promise<void> {
  const memberships = new Set(store.telegram.updates.listLastMemberships());
  for await (const rowIds of readPages((after) => store.scans.scanOldUpdates(cutoff, after), signal)) {
    const expired = store.scans.listPayloads('tg_updates', rowIds).filter(({ payload }) => !memberships.has(payload));
    counts.updates += await store.write(({ erasure }) => erasure.removeUpdates(expired.map(({ rowId }) => rowId)));
  }
  await store.write(({ erasure }) => erasure.removeActivity(cutoff));
}

async function pruneFiles(
  context: OperationContext,
  cutoff: number,
  counts: RemovalCounts,
  signal?: AbortSignal,
): Promise<void> {
  const { store } = context;
  for await (const rowIds of readPages((after) => store.scans.scanOldMedia(toUnixSeconds(cutoff), after), signal)) {
    const expired = await store.write((transaction) => {
      const finished = listFinishedMessages(transaction, rowIds);
      const finishedIds = finished.map(({ rowId }) => rowId);
      const { files, blobCount } = transaction.erasure.removeFiles(finishedIds, EXPIRED_FILE_OMISSION);
      counts.files += blobCount + deleteFiles(context, files);
      return finished;
    });
    await removeCachedFiles(context, expired);
  }
}

/** Excludes the messages that a waiting or held publication still needs. */
function listFinishedMessages(transaction: Transaction, rowIds: number[]): SourcePart[] {
  const { scans } = transaction;
  return scans
    .listPayloads('tg_messages', rowIds)
    .map((row) => toSourcePart(transaction, row))
    .filter(({ source }) => !source || !scans.isSourceUnfinished(source.id));
}
