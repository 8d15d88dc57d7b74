import { isChatMember } from '@tgmirror/diagnostics';
import {
  type CallOptions,
  describeTelegramFailure,
  isRejectedWith,
  type TelegramClient,
  type TelegramFailure,
} from '@tgmirror/telegram';

/** A response that says nothing about the post. */
export type ProbeFailure =
  | { kind: 'no-access' | 'rejected'; detail: string }
  | { kind: 'rate-limited'; retryAt: number }
  | { kind: 'unreachable' };

export type ProbeResult = { kind: 'found' } | { kind: 'missing' } | ProbeFailure;

/** The first comes from Telegram, if the Bot API server still has the message cached. The second is from its lookup. */
const MISSING_PATTERN = /MESSAGE_ID_INVALID|message to react not found/i;
const NO_ACCESS_PATTERN = /chat not found|CHANNEL_PRIVATE|CHANNEL_INVALID|can't access the chat/i;

/** Makes the probe's requests to Telegram, and counts them. */
export class ProbeClient {
  readonly #telegram: TelegramClient;
  readonly #options: CallOptions;
  #requestCount = 0;

  constructor(telegram: TelegramClient, options: CallOptions) {
    this.#telegram = telegram;
    this.#options = options;
  }

  /** Returns the number of requests since the previous call. */
  takeRequestCount(): number {
    const requestCount = this.#requestCount;
    this.#requestCount = 0;
    return requestCount;
  }

  /** A post is missing only if all of its messages are: each part of an album can be deleted separately. */
  async probePost(chatId: number, messageIds: number[]): Promise<ProbeResult> {
    for (const messageId of messageIds) {
      const result = await this.#probeMessage(chatId, messageId);
      if (result.kind !== 'missing') return result;
    }
    return { kind: 'missing' };
  }

  /** Verifies that the bot is in the chat: one that has left a public chat is told that every message is missing. */
  async checkAccess(chatId: number): Promise<{ kind: 'member'; timerSeconds: number } | ProbeFailure> {
    const chat = await this.#call('getChat', { chat_id: chatId });
    if (chat.kind !== 'ok') return classifyFailure(chat);
    const access = { kind: 'member', timerSeconds: chat.result.message_auto_delete_time ?? 0 } as const;
    if (chat.result.type === 'private') return access;
    const member = await this.#call('getChatMember', { chat_id: chatId, user_id: this.#telegram.botId });
    if (member.kind !== 'ok') return classifyFailure(member);
    return isChatMember(member.result) ? access : { kind: 'no-access', detail: 'The bot is not in the chat' };
  }

  /** Removing the bot's reaction is the one request that the Bot API server never answers from its cache. */
  async #probeMessage(chatId: number, messageId: number): Promise<ProbeResult> {
    const outcome = await this.#call('setMessageReaction', { chat_id: chatId, message_id: messageId, reaction: [] });
    if (outcome.kind === 'ok' || isRejectedWith(outcome, /REACTION_EMPTY/)) return { kind: 'found' };
    return isRejectedWith(outcome, MISSING_PATTERN) ? { kind: 'missing' } : classifyFailure(outcome);
  }

  readonly #call: TelegramClient['call'] = (method, params) => {
    this.#requestCount++;
    return this.#telegram.call(method, params, this.#options);
  };
}

function classifyFailure(failure: TelegramFailure): ProbeFailure {
  if (failure.kind === 'wait') return { kind: 'rate-limited', retryAt: failure.retryAt };
  if (failure.kind !== 'refused') return { kind: 'unreachable' };
  const isAccessLost = failure.code === 403 || NO_ACCESS_PATTERN.test(failure.description);
  return { kind: isAccessLost ? 'no-access' : 'rejected', detail: describeTelegramFailure(failure) };
}
