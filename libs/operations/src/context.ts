import type { Clock, Logger, TemporaryStorage } from '@tgmirror/base';
import type { Config, LiveConfig } from '@tgmirror/config';
import type { HttpClient } from '@tgmirror/http';
import type { Ingester } from '@tgmirror/ingest';
import type { HookRegistry } from '@tgmirror/polling';
import type { Store } from '@tgmirror/store';
import type { FileRef, TelegramClient } from '@tgmirror/telegram';
import type { MirrorService } from './mirroring/mirror-service.ts';

/** The dependencies of the operations. The runtime creates one for each process, and closes it. */
export interface OperationContext {
  /** A reload replaces its live keys in place. */
  config: Config;
  liveConfig: LiveConfig;
  clock: Clock;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  store: Store;
  http: HttpClient;
  temporaryStorage: TemporaryStorage;
  /** Creates the client on first use. Throws a `config` error if no bot token is set. */
  getTelegramClient(): TelegramClient;
  ingester: Ingester;
  /** Loads the configuration's hook modules on first use. */
  getHooks(): Promise<HookRegistry>;
  mirroring: MirrorService;
  /** Returns why the publisher will not get `file`, if that is known without downloading it. */
  predictMediaFailure(file: FileRef): string | undefined;
}
