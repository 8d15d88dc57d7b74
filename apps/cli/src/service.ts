import { type Logger, NO_PROXY_VALUE, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { openJobQueue } from '@tgmirror/queue';
import { openBaseRuntime, openRuntime, type Runtime, type RuntimeOptions } from '@tgmirror/runtime';
import { type Role, startRemoteWorker, startWorker } from '@tgmirror/worker';

export interface Service extends AsyncDisposable {
  log: Logger;
  requestReload(): Promise<void>;
  /** The fields of the `ready` log line. */
  info: { queue: string; roles: readonly string[]; url?: string; store?: string };
}

export const closeResource = (resource: { close(): Promise<void> }): Promise<void> => resource.close();

/** Moves the resources on `cleanup` to the returned object, which releases them when it is disposed. */
export function withResources<T extends object>(value: T, cleanup: AsyncDisposableStack): T & AsyncDisposable {
  const resources = cleanup.move();
  return { ...value, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

/** Opens the database and runs `roles`, plus the HTTP daemon if `hasDaemon`. */
export async function startLocalService(
  options: RuntimeOptions,
  roles: readonly Role[],
  hasDaemon: boolean,
): Promise<Service & { runtime: Runtime }> {
  await using cleanup = new AsyncDisposableStack();
  const runtime = cleanup.use(await openRuntime(options));
  const { config, log } = runtime;
  const jobQueue = cleanup.adopt(await openJobQueue({ config, log, startPrivate: true }), closeResource);
  // The daemon starts first, so that a second `run` fails on the port before it polls or publishes anything.
  const daemon = hasDaemon
    ? cleanup.adopt(await (await import('@tgmirror/daemon')).startDaemon(runtime, jobQueue), closeResource)
    : undefined;
  const reportedRoles = daemon ? ['daemon', ...roles] : roles;
  const { requestReload } = cleanup.adopt(await startWorker(runtime, jobQueue, roles, reportedRoles), closeResource);
  const info = { queue: jobQueue.description, roles: reportedRoles, url: daemon?.url };
  return withResources({ runtime, log, info, requestReload }, cleanup);
}

/** Runs mirror roles through the daemon at `url`, without a database. Undefined if `signal` aborts during start-up. */
export async function startRemoteService(
  config: Config,
  roles: readonly Role[],
  url: string,
  signal: AbortSignal,
): Promise<Service | undefined> {
  const { token } = config.http;
  if (!token) {
    const hint = "Set http.token to the output of `tgmirror token` on the daemon's host.";
    throw new UserError('config', `With --store, this worker needs the daemon's token. ${hint}`);
  }
  if (!config.redis_url) {
    throw new UserError('config', 'With --store, this worker needs redis_url: the Redis that the daemon uses.');
  }
  const { createHttpPublishStore } = await import('@tgmirror/publish-store');
  await using cleanup = new AsyncDisposableStack();
  const runtime = cleanup.use(openBaseRuntime({ config }));
  const { log, http } = runtime;
  // The daemon is on the fleet's internal network, like Redis, and its token must not pass through a proxy.
  const publishStore = createHttpPublishStore({ url, token, http: http.withProxy(NO_PROXY_VALUE) });
  await publishStore.waitUntilReachable(log, signal);
  if (signal.aborted) return undefined;
  const jobQueue = cleanup.adopt(await openJobQueue({ config, log, startPrivate: false }), closeResource);
  const { requestReload } = cleanup.adopt(
    await startRemoteWorker(runtime, publishStore, jobQueue, roles),
    closeResource,
  );
  if (signal.aborted) return undefined;
  return withResources({ log, requestReload, info: { queue: jobQueue.description, roles, store: url } }, cleanup);
}
