import type { Clock, Logger } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { Store } from '@tgmirror/store';
import type { TelegramClient } from '@tgmirror/telegram';
import type { HookRegistry } from './hooks.ts';

export interface PollingDeps {
  config: Config;
  clock: Clock;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  store: Store;
  /** Throws a `config` error if no bot token is set. */
  getTelegramClient(): TelegramClient;
  getHooks(): Promise<HookRegistry>;
  ingester: {
    /** Resolves when each of the inbox rows is projected or parked, or when `signal` aborts. */
    waitUntilProcessed(inboxIds: number[], signal?: AbortSignal): Promise<void>;
  };
}
