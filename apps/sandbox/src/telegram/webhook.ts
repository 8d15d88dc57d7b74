import { setTimeout as sleep } from 'node:timers/promises';
import type { Update } from '@grammyjs/types';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { createBadRequest } from './responses.ts';
import type { UpdateQueue } from './update-queue.ts';

const LOOPBACK = /^http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/|$)/;
const MAX_DELAY_MS = 60_000;

/**
 * A registered webhook. Each chat's updates are delivered serially, so a failing update blocks only that chat. A
 * non-loopback URL is stored and blocks polling, but never receives a request.
 */
export class Webhook {
  lastError: { last_error_date: number; last_error_message: string } | undefined;

  readonly #deliveriesByChat = new Map<string, Promise<void>>();
  readonly #abortController = new AbortController();

  constructor(
    readonly url: string,
    private readonly secret: string | undefined,
    private readonly queue: UpdateQueue,
    private readonly context: SandboxContext,
  ) {
    if (!LOOPBACK.test(url) && !url.startsWith('https://')) {
      throw createBadRequest('bad webhook: An HTTPS URL must be provided for webhook');
    }
    if (secret !== undefined && !/^[\w-]{1,256}$/.test(secret)) {
      throw createBadRequest('secret token contains unallowed characters');
    }
  }

  send(update: Update): void {
    if (!LOOPBACK.test(this.url)) return;
    const message = update.channel_post ?? update.edited_channel_post ?? update.message ?? update.edited_message;
    const chatKey = String(message?.chat?.id);
    const previousDelivery = this.#deliveriesByChat.get(chatKey) ?? Promise.resolve();
    this.#deliveriesByChat.set(
      chatKey,
      previousDelivery.then(() => this.#deliver(update)),
    );
  }

  stop(): void {
    this.#abortController.abort();
  }

  async #deliver(update: Update): Promise<void> {
    for (
      let delayMs = 0;
      !this.#abortController.signal.aborted;
      delayMs = Math.min(delayMs * 2 || 1000, MAX_DELAY_MS)
    ) {
      const failure = await this.#post(update);
      if (failure)
        this.lastError = { last_error_date: Math.floor(this.context.now() / 1000), last_error_message: failure };
      else this.queue.remove(update.update_id);
      this.context.notifyChange();
      if (!failure) return;
      await sleep(delayMs, null, { ref: false });
    }
  }

  /** Resolves with an error message, or with undefined on success. */
  async #post(update: Update): Promise<string | undefined> {
    const secret = this.secret && { 'x-telegram-bot-api-secret-token': this.secret };
    try {
      const response = await fetch(this.url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...secret },
        body: JSON.stringify(update),
        redirect: 'manual',
        // fetch leaves a listener on its signal, so each delivery gets a signal of its own.
        signal: AbortSignal.any([this.#abortController.signal]),
      });
      await response.arrayBuffer();
      return response.ok ? undefined : `Wrong response from the webhook: ${response.status} ${response.statusText}`;
    } catch {
      return 'Connection refused';
    }
  }
}
