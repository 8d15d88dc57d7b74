import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { MessageRow } from '../contracts/messages.ts';
import { toMessageRow } from './message-row.ts';
import { resolveChat, resolveSender } from './resolve.ts';

/** Lists the messages that match the filters and, if `query` is set, contain all of its words. */
export function queryMessages(
  context: OperationContext,
  input: ParsedInput<'messages.list'> & { query?: string },
): MessageRow[] {
  const { chat, sender, cursor, query: words, ...rest } = input;
  const chatId = chat === undefined ? undefined : resolveChat(context, chat);
  const senderId = sender === undefined ? undefined : resolveSender(context, sender);
  return context.store.telegram.messages.list({ ...rest, words, chatId, senderId, before: cursor }).map(toMessageRow);
}
