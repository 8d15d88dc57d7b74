import { isDeepStrictEqual } from 'node:util';
import { UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { StoreProtocol } from '@tgmirror/publish-store';
import type { JobQueue } from '@tgmirror/queue';
import type { BaseRuntime, Runtime } from '@tgmirror/runtime';
import { Dispatcher } from './dispatcher.ts';
import { startMirrorRoles } from './mirror-roles.ts';
import { waitForQueueOwnership } from './queue-ownership.ts';
import { ReloadFollower } from './reload-follower.ts';
import { RestartableTask } from './restartable-task.ts';
import { enforceRetention } from './retention.ts';
import { listRoleProviders, type Role } from './roles.ts';
import { startUsernameResolution } from './route-usernames.ts';
import { consumeStoreQueues } from './store-jobs.ts';

/** How often a process looks for a reload request, in the database or over HTTP. */
const RELOAD_CHECK_INTERVAL_MS = { local: 500, remote: 1000 };

export interface Worker {
  /** Has every process reload its configuration file. Logs its errors, and never rejects. */
  requestReload(): Promise<void>;
  /** Waits for each publisher to finish its current post, and closes the job queue. */
  close(): Promise<void>;
}

/**
 * Consumes the queues in `roles`, using the database file. With no roles (`tgmirror daemon`), it still enqueues due
 * work for other processes. `reportedRoles` is what `status` shows for this process.
 */
export async function startWorker(
  runtime: Runtime,
  jobQueue: JobQueue,
  roles: readonly Role[],
  reportedRoles: readonly string[] = roles,
): Promise<Worker> {
  await waitForQueueOwnership(runtime, jobQueue);
  await runtime.reloads.storeConfiguration();
  if (roles.includes('poll')) await runtime.jobs.loadHooks();
  const { config, liveConfig, reloads } = runtime;
  const follower =
    config.source &&
    (await ReloadFollower.start(
      { ...runtime, ...reloads, file: config.source.file, intervalMs: RELOAD_CHECK_INTERVAL_MS.local },
      reloads.getGeneration(),
    ));
  consumeStoreQueues(jobQueue, roles, runtime);
  const mirrorWorker = startMirrorRoles({ ...runtime, ...runtime.publishing }, jobQueue, roles);
  const dispatcher = new Dispatcher(runtime, jobQueue, reportedRoles, mirrorWorker.startLocally);
  const alerts = runtime.jobs.startAlerts();
  const controller = new AbortController();
  const events = new RestartableTask(runtime.jobs.serveEvents);
  let receivers = config.events;
  liveConfig.onChange(() => {
    if (!isDeepStrictEqual(receivers, config.events)) events.restart();
    receivers = config.events;
  });
  const retention = roles.includes('ingest') && enforceRetention(runtime, controller.signal);
  const usernames = startUsernameResolution(runtime);
  const prober = runtime.jobs.startProber();
  return {
    requestReload: async () => follower?.requestReload(),
    async close() {
      controller.abort();
      await Promise.all([
        follower?.close(),
        mirrorWorker.close(),
        retention,
        events.close(),
        alerts.close(),
        usernames.close(),
        prober.close(),
      ]);
      await dispatcher.close();
    },
  };
}

/** Consumes mirror queues through another host's `publishStore`. The process that owns the store dispatches the jobs. */
export async function startRemoteWorker(
  runtime: BaseRuntime,
  publishStore: StoreProtocol,
  jobQueue: JobQueue,
  roles: readonly Role[],
): Promise<Worker> {
  const localRole = roles.find((role) => listRoleProviders([role]).length === 0);
  if (localRole)
    throw new UserError('invalid', `The role ${localRole} needs the database file. With --store, choose mirror roles.`);
  const { config, liveConfig } = runtime;
  await assertHasAccounts(config, publishStore, roles);
  const publishers = runtime.createPublishers(publishStore);
  const follower =
    config.source &&
    (await ReloadFollower.start({
      ...runtime,
      file: null,
      intervalMs: RELOAD_CHECK_INTERVAL_MS.remote,
      exchangeReport: publishStore.exchangeReport,
      async applyFile() {
        liveConfig.apply(liveConfig.loadFile());
        await publishers.closeOutdated();
        await assertHasAccounts(config, publishStore, roles);
      },
    }));
  const mirrorWorker = startMirrorRoles({ ...runtime, submitJob: publishStore.submit, publishers }, jobQueue, roles);
  return {
    requestReload: async () => follower?.requestReload(),
    async close() {
      await Promise.all([follower?.close(), mirrorWorker.close()]);
    },
  };
}

async function assertHasAccounts(config: Config, publishStore: StoreProtocol, roles: readonly Role[]): Promise<void> {
  const missingAccounts = (await publishStore.listAccounts())
    .filter(
      ({ name, provider }) =>
        listRoleProviders(roles).includes(provider) && config.accounts[name]?.provider !== provider,
    )
    .map(({ name }) => name);
  if (missingAccounts.length === 0) return;
  throw new UserError(
    'config',
    `This worker needs every account of its networks. Add ${missingAccounts.join(', ')} to its configuration.`,
  );
}
