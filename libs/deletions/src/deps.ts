import type { Clock, Logger } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { Planner } from '@tgmirror/planning';
import type { Store } from '@tgmirror/store';
import type { TelegramClient } from '@tgmirror/telegram';

export interface DeletionDeps {
  config: Config;
  clock: Clock;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  store: Store;
  planner: Planner;
  /** Throws a `config` error if no bot token is set. */
  getTelegramClient(): TelegramClient;
}
