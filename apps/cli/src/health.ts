import { hostname } from 'node:os';
import { getLocalUrl, SECOND, UserError } from '@tgmirror/base';
import { HttpClient, isSuccessResponse } from '@tgmirror/http';
import { openJobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';

const HEALTH_CHECK_TIMEOUT_MS = 5 * SECOND;

/**
 * Throws unless a process on this host has a recent heartbeat and, if it is the daemon, responds on `/healthz`. Problems
 * that a restart would not fix do not fail the check: it resolves with those that affect every account.
 */
export async function checkHealth(runtime: Runtime, storeUrl?: string): Promise<string[]> {
  if (storeUrl) {
    await probeDaemon(storeUrl);
    await probeRedis(runtime);
    return [];
  }
  const { processes, store, queue, intake } = runtime.monitoring.getStatus();
  if (store.problem) throw new UserError('unavailable', store.problem);
  const { host, port } = runtime.config.http;
  const localProcesses = processes.filter(({ name }) => name.startsWith(`${hostname()}/`));
  if (localProcesses.length === 0) {
    throw new UserError(
      'unavailable',
      `No tgmirror process on this host is running with data_dir ${runtime.config.data_dir}, or none can write to it.`,
    );
  }
  if (port !== 0 && localProcesses.some(({ roles }) => roles.includes('daemon')))
    await probeDaemon(getLocalUrl(host, port));
  return [queue.problem, intake.problem].filter((problem) => problem !== null);
}

/** A remote worker gets all of its work through Redis. */
async function probeRedis({ config, log }: Runtime): Promise<void> {
  if (!config.redis_url) return;
  const jobQueue = await openJobQueue({ config, log, startPrivate: false });
  if (await jobQueue.isHealthy().finally(() => jobQueue.close())) return;
  throw new UserError(
    'unavailable',
    `${jobQueue.description} is unreachable or rejects writes, so this worker gets no jobs.`,
  );
}

async function probeDaemon(baseUrl: string): Promise<void> {
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UserError('invalid', `--store needs the daemon's URL, such as http://10.0.0.5:8787, not "${baseUrl}".`);
  }
  const http = new HttpClient();
  const url = `${baseUrl.replace(/\/+$/, '')}/healthz`;
  const result = await http
    .send({ method: 'GET', url, timeoutMs: HEALTH_CHECK_TIMEOUT_MS })
    .finally(() => http.close());
  if (result.kind === 'response' && isSuccessResponse(result)) return;
  const cause = result.kind === 'response' ? `HTTP ${result.status}` : result.reason;
  throw new UserError('unavailable', `The daemon does not respond at ${url} (${cause}).`);
}
