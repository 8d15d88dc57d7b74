import { SECOND, UserError } from '@tgmirror/base';
import { type Chat, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { resolveChat } from '../projection/resolve.ts';
import { resolveRouteUsernames } from './route-usernames.ts';

/** Returns the stored chat that `text` names, once the routes can match it even if it was only imported. */
export async function loadRoutedChat(context: OperationContext, text: string): Promise<Chat> {
  await resolveRouteUsernames(context);
  await fetchRoutedChats(context);
  const chat = context.store.telegram.chats.find(resolveChat(context, text));
  if (chat) return chat;
  throw new UserError('not_found', `No message of ${text} is stored. \`tgmirror import\` an export of it first.`);
}

/** An export has neither a chat's username nor whether it is a forum, so `getChat` supplies what a route needs. */
async function fetchRoutedChats({ config, store, clock, getTelegramClient }: OperationContext): Promise<void> {
  const { chats } = store.telegram;
  for (const { from, topics, linkedTopicId } of config.telegram.token ? config.routes : []) {
    const hasTopics = topics !== undefined || linkedTopicId !== undefined;
    if (!hasTopics && (typeof from === 'number' || chats.findIdByUsername(from) !== undefined)) continue;
    const chatId = typeof from === 'number' ? from : (store.social.routes.findChatId(from) ?? `@${from}`);
    const outcome = await getTelegramClient().call('getChat', { chat_id: chatId });
    if (outcome.kind === 'refused' || (outcome.kind !== 'ok' && !hasTopics)) continue;
    const { id, type, title, username, is_forum } = unwrapTelegramOutcome(outcome);
    const chat = { id, type, title, username, is_forum } as Chat;
    await store.write(({ telegram }) => telegram.chats.save(chat, Math.floor(clock.now() / SECOND)));
  }
}
