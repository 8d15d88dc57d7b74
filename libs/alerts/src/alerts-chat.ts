import { SECOND, withLease } from '@tgmirror/base';
import type { ChatSelector } from '@tgmirror/config';
import type { SendGuard } from '@tgmirror/provider-sdk';
import { getAlertsChatKey, resolveAlertsChat } from '@tgmirror/store';
import {
  type BotApiMethod,
  type BotApiParams,
  type BotApiResult,
  type TelegramOutcome,
  unwrapTelegramOutcome,
} from '@tgmirror/telegram';
import type { AlertDeps } from './deps.ts';

const REQUEST_TIMEOUT_MS = 10 * SECOND;
const RATE_LIMIT_KEY = 'wait-until';

export type OutgoingMessage = Pick<BotApiParams<'sendMessage'>, 'text' | 'reply_markup' | 'message_thread_id'>;

/**
 * The chat that `alerts.chat` names. Messages sent through this class are not projected, so no route can mirror them.
 */
export class AlertsChat {
  readonly #deps: AlertDeps;
  readonly #selector: ChatSelector;

  constructor(deps: AlertDeps, selector: ChatSelector) {
    this.#deps = deps;
    this.#selector = selector;
  }

  /**
   * A username is resolved once and permanently, so a later owner of it receives no alerts and cannot send commands.
   */
  async getChatId(): Promise<number> {
    const chat = resolveAlertsChat(this.#deps.store, this.#selector);
    if (typeof chat === 'number') return chat;
    const { id } = unwrapTelegramOutcome(await this.call('getChat', { chat_id: `@${chat}` }));
    await this.#saveValue(getAlertsChatKey(this.#selector), id);
    return id;
  }

  /** Sends plain text, and throws unless Telegram accepted it. */
  async sendMessage(message: OutgoingMessage, sendGuard?: SendGuard): Promise<void> {
    await this.#deps.sendFollowingMigration(await this.getChatId(), (chatId) =>
      this.#sendTo(chatId, message, sendGuard),
    );
  }

  /** Like `sendMessage`, to the private chat of `userId`. */
  async sendPrivateMessage(userId: number, message: OutgoingMessage, sendGuard: SendGuard): Promise<void> {
    await this.#sendTo(userId, message, sendGuard);
  }

  call<M extends BotApiMethod>(
    method: M,
    params: BotApiParams<M>,
    sendGuard?: SendGuard,
  ): Promise<TelegramOutcome<BotApiResult<M>>> {
    return this.#deps.getTelegramClient().call(method, params, { timeoutMs: REQUEST_TIMEOUT_MS, sendGuard });
  }

  /**
   * Runs `task` under the lease `alerts:<name>`. Does nothing if another process holds it, or the bot is rate-limited.
   */
  async runWithLease(name: string, task: (sendGuard: SendGuard) => Promise<void>): Promise<void> {
    const { store, clock, config, owner } = this.#deps;
    const leaseName = `alerts:${name}`;
    const ttlMs = config.timing.lease_seconds * SECOND;
    if (clock.now() < (store.alerts.getMarker(RATE_LIMIT_KEY) ?? 0) || store.leases.getState(leaseName) === 'held')
      return;
    await withLease(
      {
        clock,
        acquire: () => store.write(({ leases }) => leases.claim(leaseName, owner, ttlMs)),
        getTtlMs: () => ttlMs,
        renew: (lease) => store.write(({ leases }) => leases.renew(lease, ttlMs)),
        release: (lease) => store.write(({ leases }) => leases.release(lease)),
      },
      (_lease, guard) => task(guard.isHeld),
    );
  }

  async #sendTo(chatId: number, message: OutgoingMessage, sendGuard?: SendGuard): Promise<void> {
    const params = { ...message, chat_id: chatId, link_preview_options: { is_disabled: true } };
    const outcome = await this.call('sendMessage', params, sendGuard);
    if (outcome.kind === 'wait') await this.#saveValue(RATE_LIMIT_KEY, outcome.retryAt);
    unwrapTelegramOutcome(outcome);
  }

  #saveValue(key: string, value: number): Promise<void> {
    const { store } = this.#deps;
    return store.write(({ alerts }) => alerts.setMarker(key, value));
  }
}
