import { UserError } from '@tgmirror/base';
import { assemblePost, type Post } from '@tgmirror/post';
import { getFirstWording } from '@tgmirror/publication';
import type { PayloadTable, Publication, StoreReader, Transaction } from '@tgmirror/store';
import { formatRef, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { RemovalCounts } from '../contracts/retention.ts';
import { redactPeer, redactUpdate } from './redact.ts';
import { removeMessages, type SourcePart, toSourcePart } from './removal.ts';

export interface Peer {
  id: number;
  /** Whether the chat with this id is erased too, with its publications. A user's private chat has the user's id. */
  includesChat: boolean;
}

/** A row that mentions the peer. `redacted` is its payload without the peer, or undefined if the row is the peer's. */
export interface Mention {
  rowId: number;
  payload: string;
  redacted: string | undefined;
}

export function listMentions({ scans }: StoreReader, table: PayloadTable, rowIds: number[], peer: Peer): Mention[] {
  const redact = table === 'tg_updates' || table === 'tg_inbox' ? redactUpdate : redactPeer;
  return scans
    .listPayloads(table, rowIds)
    .map((row) => ({ ...row, redacted: JSON.stringify(redact(JSON.parse(row.payload), peer.id)) }))
    .filter(({ payload, redacted }) => payload !== redacted);
}

/** Whether redaction removes another chat's words, which are a part of the mirrored post. */
const losesQuotation = ({ payload, redacted }: Mention): boolean =>
  redacted !== undefined && payload.includes('"external_reply":') && !redacted.includes('"external_reply":');

/**
 * The publications that hold the peer's text because of `mention`, and are not removed with its chat. Throws if one has
 * an unfinished request, which needs that text.
 */
export function listRemainingPublications(store: StoreReader, mention: Mention, peer: Peer): Publication[] {
  if (mention.redacted && !losesQuotation(mention)) return [];
  const message: Message = JSON.parse(mention.payload);
  const isRemovedWithChat = peer.includesChat && message.chat.id === peer.id;
  const source = isRemovedWithChat ? undefined : store.social.sources.find(getSourceKey(message));
  if (!source) return [];
  const publications = store.social.publications.listBySource(source.id);
  if (!publications.some(hasUnfinishedRequest)) return publications;
  const ref = formatRef(source.chatId, source.messageId);
  throw new UserError(
    'conflict',
    `The post ${ref} has an unfinished request. Resolve or retract it first: tgmirror publications show ${ref}`,
  );
}

const hasUnfinishedRequest = ({ attempt, status, remoteState }: Publication): boolean =>
  attempt !== null || ((status === 'waiting' || status === 'held') && remoteState?.replacement !== undefined);

/** Removes the peer's rows among `rowIds`, and returns them. Redacts the others that mention it. */
export function eraseMentions(
  context: OperationContext,
  transaction: Transaction,
  table: PayloadTable,
  rowIds: number[],
  peer: Peer,
  counts: RemovalCounts,
): Mention[] {
  const { erasure } = transaction;
  const mentions = listMentions(transaction, table, rowIds, peer);
  const owned = mentions.filter(({ redacted }) => !redacted);
  const ownedIds = owned.map(({ rowId }) => rowId);
  for (const { rowId, redacted } of mentions) if (redacted) erasure.replacePayload(table, rowId, redacted);
  if (table === 'tg_messages') {
    // A request may have started since the estimate.
    for (const mention of mentions) listRemainingPublications(transaction, mention, peer);
    const toPart = (mention: Mention): SourcePart => toSourcePart(transaction, mention);
    removeQuotations(context, transaction, mentions.filter(losesQuotation).map(toPart));
    removeMessages(context, transaction, owned.map(toPart), counts);
  } else if (table === 'tg_updates') counts.updates += erasure.removeUpdates(ownedIds);
  else erasure.removeRows(table, ownedIds);
  return owned;
}

/** Assembles the posts of `parts` again from their redacted messages. Their hashes remain, so that is not an edit. */
function removeQuotations({ mirroring }: OperationContext, { erasure }: Transaction, parts: SourcePart[]): void {
  const posts = new Map<number, Post>();
  for (const { source, message } of parts) {
    if (!source || source.post.isErased) continue;
    // A message that the bot deleted is not loaded.
    const messages = mirroring.planner.loadSourceMessages(message);
    posts.set(source.id, {
      ...assemblePost(messages.length > 0 ? messages : [{ ...message, quote: undefined, external_reply: undefined }]),
      date: source.post.date,
      firstWording: getFirstWording(source.post),
    });
  }
  erasure.replaceSourcePosts(posts);
}
