import type { Track } from '@tgmirror/publication';
import type { SocialReader, WaitingPublication } from '@tgmirror/store';

/** Backfill batches are small, so that a live post never waits long behind one. */
const BACKFILL_BATCH_SIZE = 4;
/** The fraction of a batch that the `upkeep` track may take. */
const UPKEEP_FRACTION = 1 / 4;

/**
 * At most `limit` publications of one account that are due at `now`, in publishing order: edits and retractions, then
 * live posts, round-robin by chat. Backfill is returned only when nothing else is due. `deferredIds` are treated as not due.
 */
export function listDuePublications(
  social: SocialReader,
  accountId: number,
  now: number,
  limit: number,
  deferredIds: number[] = [],
): WaitingPublication[] {
  const upkeep = social.waitingPublications
    .listDueUpkeep(accountId, now, Math.ceil(limit * UPKEEP_FRACTION) + deferredIds.length)
    .filter(({ id }) => !deferredIds.includes(id));
  const due = [...upkeep, ...listDueInChatOrder(social, accountId, 'live', now, limit, deferredIds)].slice(0, limit);
  if (due.length > 0) return due;
  return listDueInChatOrder(social, accountId, 'backfill', now, Math.min(limit, BACKFILL_BATCH_SIZE), deferredIds);
}

/** For each chat, returns only the rows before its first debounced album and its first row that is not due. */
function listDueInChatOrder(
  { waitingPublications, albums }: SocialReader,
  accountId: number,
  track: Track,
  now: number,
  limit: number,
  deferredIds: number[],
): WaitingPublication[] {
  const chatIds = waitingPublications.listChatIds(accountId, track);
  const limitPerChat = Math.ceil(limit / chatIds.length);
  return chatIds
    .flatMap((chatId) => {
      const before = albums.findBlockingMessageId(chatId) ?? Number.MAX_SAFE_INTEGER;
      const rows = waitingPublications.listByChat(accountId, track, chatId, before, limitPerChat);
      // A reply is returned only at rank 0, since it needs the remote ids of the posts before it.
      const end = rows.findIndex(
        (row, rank) => row.dueAt > now || deferredIds.includes(row.id) || (rank > 0 && row.replyToKey !== null),
      );
      return (end < 0 ? rows : rows.slice(0, end)).map((row, rank) => ({ row, rank }));
    })
    .sort((a, b) => a.rank - b.rank || a.row.id - b.row.id)
    .slice(0, limit)
    .map(({ row }) => row);
}
