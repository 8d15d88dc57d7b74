import { UserError } from '@tgmirror/base';
import { getAccountConfig } from '@tgmirror/publisher';
import type { Publication } from '@tgmirror/store';
import { formatRef, getMediaGroupId, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { resolveRef } from '../projection/resolve.ts';

export function getStoredMessage(context: OperationContext, ref: string): Message {
  const { chatId, messageId } = resolveRef(context, ref);
  const message = context.store.telegram.messages.find(chatId, messageId);
  if (message) return message;
  throw new UserError(
    'not_found',
    `The bot has not seen ${formatRef(chatId, messageId)}. It sees only what is posted while it is in the chat; ` +
      'for older posts, `tgmirror import` an export.',
  );
}

/** Like `getStoredMessage`, but a mirrored message that retention or `forget` erased gives its ids and date. */
export function getMirroredMessage(context: OperationContext, ref: string): Message {
  const { chatId, messageId } = resolveRef(context, ref);
  const { telegram, social } = context.store;
  const source = telegram.messages.find(chatId, messageId)
    ? undefined
    : social.sources.findByMessage(chatId, messageId);
  const chat = source && telegram.chats.find(chatId);
  if (!source || !chat) return getStoredMessage(context, ref);
  return { chat, message_id: messageId, date: source.post.date, media_group_id: getMediaGroupId(source.key) };
}

/** The publications of the message or its album, optionally only those on `account`. */
export function listMessagePublications(context: OperationContext, message: Message, account?: string): Publication[] {
  const { sources, publications } = context.store.social;
  const source = sources.find(getSourceKey(message));
  const all = source ? publications.listBySource(source.id) : [];
  const ids = account === undefined ? undefined : resolveAccountIds(context, account);
  return all.filter(({ accountId }) => ids?.includes(accountId) ?? true);
}

export function resolveAccountIds({ config, store }: OperationContext, name: string): number[] {
  const ids = store.social.accounts.listIdsByCurrentOrLastName(name);
  if (ids.length === 0) getAccountConfig(config.accounts, name);
  return ids;
}
