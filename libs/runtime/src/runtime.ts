import type { Clock, Logger } from '@tgmirror/base';
import type { Config, LiveConfig } from '@tgmirror/config';
import { type EventListener, flushWebhooks, type SubscribeOptions, subscribeToEvents } from '@tgmirror/events';
import type { Chunks, ImportOptions, UpdatesFile } from '@tgmirror/ingest';
import {
  addAccount,
  type BackfillOptions,
  backfillHistory,
  type CatchUpOptions,
  callOperation,
  catchUp,
  type IngestOptions,
  importExport,
  ingestStream,
  type OperationContext,
  type OperationName,
  type OperationResult,
  type ParsedInput,
  resolveRouteUsernames,
  saveGrant,
} from '@tgmirror/operations';
import type { Grant } from '@tgmirror/provider-sdk';
import { backUpDatabase } from '@tgmirror/store';
import { type Closable, toClosable } from './closable.ts';
import { openContext, type RuntimeOptions } from './open-context.ts';
import { type ConsoleService, createConsoleService } from './services/console-service.ts';
import { createJobService, type JobService } from './services/job-service.ts';
import { createMonitoringService, type MonitoringService } from './services/monitoring-service.ts';
import { createPublishingService, type PublishingService } from './services/publishing-service.ts';
import { createReloadService, type ReloadService } from './services/reload-service.ts';
import { createWebhookService, type WebhookService } from './services/webhook-service.ts';

/** What an app can do with an open data directory. The store itself is not exposed. */
export interface Runtime extends Closable {
  config: Config;
  liveConfig: LiveConfig;
  /** Identifies this process in leases. */
  owner: string;
  clock: Clock;
  log: Logger;
  /** Validates `input`, and runs the operation or action `name`. */
  call<Name extends OperationName>(name: Name, input: unknown): Promise<OperationResult<Name>>;
  /** The `ingest` operation for a stream of any length. */
  ingestStream(input: Chunks | UpdatesFile, options?: IngestOptions): Promise<OperationResult<'ingest'>>;
  /** The `import` operation, with a progress callback. */
  importExport(options: ImportOptions): Promise<OperationResult<'import'>>;
  /** The `backfill` operation, with a progress callback. */
  backfill(options: BackfillOptions): Promise<OperationResult<'backfill'>>;
  /** Publishes everything that is due, from a process that runs no worker. */
  catchUp(options?: CatchUpOptions): Promise<void>;
  /** Resolves to a function that ends the subscription. Call it before closing the runtime. */
  subscribe(listener: EventListener, options?: SubscribeOptions): Promise<() => Promise<void>>;
  /** Writes a consistent copy of the database to the new file `file`. */
  backUp(file: string): void;
  /** Stores the configuration's accounts and routes, unless a service runs, and resolves their usernames. A new route starts now. */
  syncConfiguration(): Promise<void>;
  /** Stores an OAuth grant for `account`, replacing the grant of any previous user. */
  saveGrant(account: string, grant: Grant): Promise<void>;
  /** The `accounts.add` operation, with the OAuth grant of a login that has already taken place. */
  addAccount(input: ParsedInput<'accounts.add'>, grant?: Grant): Promise<OperationResult<'accounts.add'>>;
  console: ConsoleService;
  jobs: JobService;
  monitoring: MonitoringService;
  publishing: PublishingService;
  reloads: ReloadService;
  webhook: WebhookService;
}

/** Opens the database immediately, and every connection on first use. */
export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  return createRuntime(await openContext(options));
}

/** The runtime owns `context`, and closes it. */
export function createRuntime(context: OperationContext & Closable): Runtime {
  const { config, liveConfig, owner, clock, log, store } = context;
  return {
    config,
    liveConfig,
    owner,
    clock,
    log,
    call: (name, input) => callOperation(context, name, input),
    ingestStream: (input, options) => ingestStream(context, input, options),
    importExport: (options) => importExport(context, options),
    backfill: (options) => backfillHistory(context, options),
    catchUp: (options) => catchUp(context, options).then(() => flushWebhooks(context, options?.signal)),
    subscribe: (listener, options) => subscribeToEvents(context, listener, options),
    backUp: (file) => backUpDatabase(store, file),
    syncConfiguration: () => resolveRouteUsernames(context),
    saveGrant: (account, grant) => saveGrant(context, account, grant, true),
    addAccount: (input, grant) => addAccount(context, input, grant),
    console: createConsoleService(context),
    jobs: createJobService(context),
    monitoring: createMonitoringService(context),
    publishing: createPublishingService(context),
    reloads: createReloadService(context),
    webhook: createWebhookService(context),
    ...toClosable(context),
  };
}
