import { lazy, UserError } from '@tgmirror/base';
import type { SendGuard } from '@tgmirror/provider-sdk';
import { type Chat, type Message, type Update, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { AlertsChat, OutgoingMessage } from './alerts-chat.ts';
import { BUTTON_HANDLERS } from './button-actions.ts';
import { parseButtonData } from './buttons.ts';
import { buildPossibleDeletionsReply } from './deletion-alerts.ts';
import type { AlertDeps } from './deps.ts';
import { findForwardedSource, isLaterAlbumPart } from './post-lookup.ts';
import { buildPostReply, buildRecentPostsReply, buildStatusReply, HELP_REPLY } from './replies.ts';

type CallbackQuery = NonNullable<Update['callback_query']>;
type ReplyTarget = Pick<Message, 'chat' | 'is_topic_message' | 'message_thread_id'>;

const COMMAND_PATTERN = /^\/(?<name>\w+)(?:@(?<bot>\w+))?(?:\s+(?<argument>.*))?$/s;
const NOT_ALLOWED_TEXT = "Only the alerts chat's administrators may do this.";
const RETRACT_USAGE = "Send /retract followed by the post's link, such as /retract https://t.me/my_channel/42";
const UNKNOWN_POST_TEXT = 'This is not a post that tgmirror mirrors. If it is one, use its link: /retract LINK';

const REPLY_BUILDERS = new Map<string, (deps: AlertDeps) => OutgoingMessage>([
  ['status', buildStatusReply],
  ['recent', buildRecentPostsReply],
  ['deletions', buildPossibleDeletionsReply],
  ['start', () => HELP_REPLY],
  ['help', () => HELP_REPLY],
]);

export const isTransientError = (error: unknown): boolean =>
  error instanceof UserError && ['unavailable', 'unknown_outcome', 'rate_limited'].includes(error.code);

/** Handles updates of the alerts chat and of private chats, while a lease is held. Every step is idempotent. */
export class ChatCommandHandler {
  readonly #deps: AlertDeps;
  readonly #chat: AlertsChat;
  readonly #sendGuard: SendGuard;
  readonly #getBotUsername = lazy(async () =>
    unwrapTelegramOutcome(await this.#chat.call('getMe', {})).username?.toLowerCase(),
  );

  constructor(deps: AlertDeps, chat: AlertsChat, sendGuard: SendGuard) {
    this.#deps = deps;
    this.#chat = chat;
    this.#sendGuard = sendGuard;
  }

  async handleUpdate({ message, channel_post: post, callback_query: query }: Update): Promise<void> {
    const incoming = message ?? post;
    if (incoming?.forward_origin) await this.#handleForward(incoming);
    else if (incoming && (await this.#isAlertsChat(incoming.chat))) await this.#handleCommand(incoming);
    else if (query?.message) await this.#handleButton(query, query.message);
  }

  async #handleCommand(message: Message): Promise<void> {
    const { name = '', bot, argument = '' } = COMMAND_PATTERN.exec(message.text ?? '')?.groups ?? {};
    const command = name.toLowerCase();
    const buildReply = REPLY_BUILDERS.get(command);
    if (!buildReply && command !== 'retract') return;
    if (bot && bot.toLowerCase() !== (await this.#getBotUsername())) return;
    await this.#sendReply(message, buildReply?.(this.#deps) ?? (await this.#retractByLink(message, argument.trim())));
  }

  async #retractByLink({ chat, from, sender_chat: senderChat }: Message, link: string): Promise<OutgoingMessage> {
    // Only an administrator can write as the chat itself: in a channel, or anonymously in a group.
    const isAllowed = senderChat ? senderChat.id === chat.id : from && (await this.#isAuthorised(from.id, chat));
    if (!isAllowed) return { text: NOT_ALLOWED_TEXT };
    return link ? withErrorReply(BUTTON_HANDLERS.retract(this.#deps, link)) : { text: RETRACT_USAGE };
  }

  /** An unauthorised user gets no reply, and neither does an unrelated forward in a group. */
  async #handleForward(forward: Message): Promise<void> {
    const { chat } = forward;
    if (forward.is_automatic_forward || isLaterAlbumPart(this.#deps, forward)) return;
    const source = findForwardedSource(this.#deps, forward);
    if (!source && chat.type !== 'private') return;
    if (!(await this.#isAlertsChat(chat)) && !(await this.#isAuthorised(chat.id, chat))) return;
    await this.#sendReply(forward, source ? buildPostReply(this.#deps, source) : { text: UNKNOWN_POST_TEXT });
  }

  async #handleButton(query: CallbackQuery, message: ReplyTarget): Promise<void> {
    const button = parseButtonData(query.data ?? '');
    if (!button) return;
    const { action, argument } = button;
    const isInAlertsChat = await this.#isAlertsChat(message.chat);
    const isAllowed =
      (isInAlertsChat && action === 'recent') || (await this.#isAuthorised(query.from.id, message.chat));
    if (!isAllowed && !isInAlertsChat) return;
    const callbackResponse = isAllowed ? {} : { text: NOT_ALLOWED_TEXT, show_alert: true };
    // Telegram accepts this only for a few seconds, so its outcome is ignored.
    await this.#chat.call('answerCallbackQuery', { callback_query_id: query.id, ...callbackResponse });
    if (isAllowed) await this.#sendReply(message, await withErrorReply(BUTTON_HANDLERS[action](this.#deps, argument)));
  }

  /**
   * Whether `userId`, acting in `origin`, may act on posts. Any member of a private alerts chat may. In a channel or a
   * public group, which anyone can join, only an administrator may.
   */
  async #isAuthorised(userId: number, origin: Chat): Promise<boolean> {
    const chatId = await this.#chat.getChatId();
    const chat =
      origin.id === chatId ? origin : unwrapTelegramOutcome(await this.#chat.call('getChat', { chat_id: chatId }));
    const isClosed = chat.type === 'private' || (chat.type !== 'channel' && !chat.username);
    if (isClosed && origin.id === chatId) return true;
    const member = await this.#chat.call('getChatMember', { chat_id: chatId, user_id: userId });
    if (member.kind === 'refused') return false;
    const { status } = unwrapTelegramOutcome(member);
    return status === 'creator' || status === 'administrator' || (isClosed && status === 'member');
  }

  async #isAlertsChat({ id }: Chat): Promise<boolean> {
    return id === (await this.#chat.getChatId());
  }

  async #sendReply(to: ReplyTarget, reply: OutgoingMessage): Promise<void> {
    const message = { ...reply, message_thread_id: to.is_topic_message ? to.message_thread_id : undefined };
    if (to.chat.type === 'private') await this.#chat.sendPrivateMessage(to.chat.id, message, this.#sendGuard);
    else await this.#chat.sendMessage(message, this.#sendGuard);
  }
}

/** A permanent user error becomes the reply. */
const withErrorReply = (reply: Promise<OutgoingMessage>): Promise<OutgoingMessage> =>
  reply.catch((error) =>
    error instanceof UserError && !isTransientError(error) ? { text: error.message } : Promise.reject(error),
  );
