import { UserError } from '@tgmirror/base';
import { getAccountLeaseName } from '@tgmirror/planning';
import { PAYLOAD_TABLES, type StoreReader, type Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { ForgetResult, RemovalCounts } from '../contracts/retention.ts';
import { resolveChat, resolveSender } from '../projection/resolve.ts';
import { eraseMentions, listMentions, listRemainingPublications, type Peer } from './mentions.ts';
import { createRemovalCounts, readPages, removeCachedFiles, removeMessages, toSourcePart } from './removal.ts';

/** Erases a chat or a sender, or without `yes` counts what would be erased. It is safe to repeat if interrupted. */
export async function forgetPeer(context: OperationContext, input: ParsedInput<'forget'>): Promise<ForgetResult> {
  const peer = resolvePeer(context, input);
  const estimate = await estimateErasure(context, peer);
  if (!input.yes) return estimate;

  const { store } = context;
  const counts = createRemovalCounts();
  assertNotPublishing(store, peer);
  for (const table of PAYLOAD_TABLES) {
    for await (const rowIds of readPages((after) => store.scans.scanPayloads(table, peer.id, after))) {
      const removed = await store.write((transaction) =>
        eraseMentions(context, transaction, table, rowIds, peer, counts),
      );
      if (table === 'tg_messages') await removeCachedFiles(context, removed);
    }
  }
  await store.write((transaction) => {
    assertNotPublishing(transaction, peer);
    transaction.erasure.removePeer(peer.id);
    if (peer.includesChat) removeChat(context, transaction, peer.id, counts);
    transaction.erasure.compactSearchIndex();
  });
  if (!(await store.vacuum())) {
    throw new UserError(
      'unavailable',
      `The rows of ${peer.id} are deleted, but their bytes remain on disk, because another process has a transaction ` +
        `open, such as a backup. When it has ended, run forget again with the id ${peer.id}.`,
    );
  }
  return { ...estimate, ...counts, erased: true };
}

function resolvePeer(context: OperationContext, { chat, sender }: ParsedInput<'forget'>): Peer {
  if (chat !== undefined && sender === undefined) return { id: resolveChat(context, chat), includesChat: true };
  if (sender === undefined || chat !== undefined) throw new UserError('invalid', 'Give either a chat or a sender.');
  const id = resolveSender(context, sender);
  return { id, includesChat: id > 0 };
}

async function estimateErasure({ store }: OperationContext, peer: Peer): Promise<ForgetResult> {
  const counts = createRemovalCounts();
  const publishedIds = new Set<number>();
  for await (const rowIds of readPages((after) => store.scans.scanPayloads('tg_updates', peer.id, after))) {
    counts.updates += listMentions(store, 'tg_updates', rowIds, peer).filter(({ redacted }) => !redacted).length;
  }
  for await (const rowIds of readPages((after) => store.scans.scanPayloads('tg_messages', peer.id, after))) {
    for (const mention of listMentions(store, 'tg_messages', rowIds, peer)) {
      if (!mention.redacted) counts.messages += 1;
      const publications = listRemainingPublications(store, mention, peer);
      if (!mention.redacted) for (const { id, status } of publications) if (isPublic(status)) publishedIds.add(id);
    }
  }
  const chatPublications = peer.includesChat ? store.scans.countPublications(peer.id) : [];
  const chatCopyCount = chatPublications.reduce((sum, { status, count }) => sum + (isPublic(status) ? count : 0), 0);
  return { erased: false, id: peer.id, ...counts, public_copies: publishedIds.size + chatCopyCount };
}

const isPublic = (status: string): boolean => status === 'published' || status === 'outdated';

/** A publisher holds its tasks in memory, so their rows must not be deleted during its session. */
function assertNotPublishing({ scans, leases }: StoreReader, { id, includesChat }: Peer): void {
  const isPublishing = (includesChat ? scans.countPublications(id) : []).some(
    ({ accountId, status }) => status === 'waiting' && leases.getState(getAccountLeaseName(accountId)) === 'held',
  );
  if (isPublishing) {
    throw new UserError(
      'conflict',
      `The posts of chat ${id} are being published. Pause its accounts or wait, then run forget again.`,
    );
  }
}

/** Includes what arrived during the scans. */
function removeChat(context: OperationContext, transaction: Transaction, chatId: number, counts: RemovalCounts): void {
  const { scans, erasure } = transaction;
  const rows = scans.listPayloads('tg_messages', scans.listChatRowIds('tg_messages', chatId));
  const parts = rows.map((row) => toSourcePart(transaction, row));
  removeMessages(context, transaction, parts, counts);
  counts.updates += erasure.removeUpdates(scans.listChatRowIds('tg_updates', chatId));
  erasure.removeChat(chatId);
}
