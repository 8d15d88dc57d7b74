import { type Clock, computeBackoffMs, getMonotonicTime, type Logger, SECOND } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { Routing } from '@tgmirror/planning';
import type { Store } from '@tgmirror/store';
import { describeTelegramFailure, type TelegramClient } from '@tgmirror/telegram';

/** A start waits this long for Telegram at most. Posts wait in the store until a later attempt succeeds. */
const GET_CHAT_TIMEOUT_MS = 3 * SECOND;

export interface UsernameResolverDeps {
  config: Config;
  store: Store;
  clock: Clock;
  log: Logger;
  routing: Routing;
  getTelegramClient(): TelegramClient;
}

interface RetryState {
  failureCount: number;
  /** Monotonic time. */
  retryAt: number;
}

/** Resolves the username of each route that has no chat id with `getChat`. Any chat can take a username that is free. */
export class UsernameResolver {
  readonly #retries = new Map<string, RetryState>();
  #activeRun?: Promise<unknown>;
  #firstRun?: Promise<void>;

  /** Runs `resolve` until it has completed once. Later calls make no query and no request. */
  resolveOnce(deps: UsernameResolverDeps): Promise<void> {
    this.#firstRun ??= this.resolve(deps).catch((error) => {
      this.#firstRun = undefined;
      throw error;
    });
    return this.#firstRun;
  }

  /** Makes one attempt for each unresolved username that is not backing off. Concurrent calls share their requests. */
  async resolve(deps: UsernameResolverDeps): Promise<void> {
    const { config, store, clock, routing } = deps;
    if (!routing.isSynced) await store.write((transaction) => routing.syncConfiguration(transaction));
    if (!config.telegram.token) return;
    const now = getMonotonicTime(clock);
    const isDue = (username: string): boolean => now >= (this.#retries.get(username)?.retryAt ?? now);
    const usernames = store.social.routes.listUnresolvedUsernames().filter(isDue);
    if (usernames.length === 0) return;
    this.#activeRun ??= Promise.all(usernames.map((username) => this.#resolveUsername(deps, username))).finally(() => {
      this.#activeRun = undefined;
    });
    await this.#activeRun;
  }

  async #resolveUsername(deps: UsernameResolverDeps, username: string): Promise<void> {
    const { store, clock, log, routing, getTelegramClient } = deps;
    const options = { timeoutMs: GET_CHAT_TIMEOUT_MS };
    const outcome = await getTelegramClient().call('getChat', { chat_id: `@${username}` }, options);
    if (outcome.kind === 'ok') {
      await store.write((transaction) => routing.pinUsername(transaction, username, outcome.result.id));
      this.#retries.delete(username);
      return;
    }
    const failureCount = (this.#retries.get(username)?.failureCount ?? 0) + 1;
    const delayMs = outcome.kind === 'wait' ? outcome.retryAt - clock.now() : computeBackoffMs(failureCount);
    this.#retries.set(username, { failureCount, retryAt: getMonotonicTime(clock) + delayMs });
    if (failureCount > 1) return;
    const reason = describeTelegramFailure(outcome);
    log.warn({ from: `@${username}`, reason }, "A route's username is not resolved; its posts wait");
  }
}
