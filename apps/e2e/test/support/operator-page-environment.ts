import { HOUR } from '@tgmirror/base';
import { startDaemon } from '@tgmirror/daemon';
import { consoleContracts } from '@tgmirror/operations';
import { expect, onTestFinished } from 'vitest';
import { createDaemonClient } from './daemon-client.ts';
import { createMirroringEnvironment } from './mirroring-environment.ts';
import type { TestEnvironmentOptions } from './test-environment.ts';
import { waitUntil } from './wait.ts';

export const PAGE_TOKEN = 'page-token-0123456789';

/** A mirroring environment with a daemon, and helpers that produce failed, held and rate-limited publications. */
export async function createOperatorPageEnvironment({ config, ...options }: TestEnvironmentOptions = {}) {
  const defaults = { http: { port: 0, token: PAGE_TOKEN }, timing: { reconcile_seconds: 1 } };
  const environment = await createMirroringEnvironment({ ...options, config: { ...defaults, ...config } });
  const { runtime, jobQueue } = environment.getRunningMirror();
  const daemon = await startDaemon(runtime, jobQueue);
  onTestFinished(() => daemon.close());
  const { sandbox, channel, clock, call, post, getStatuses } = environment;
  const { request } = createDaemonClient(daemon.url, PAGE_TOKEN);

  return {
    ...environment,
    daemon,
    request,
    /** Runs the console's query at `path`, and checks that its result has exactly the fields of its schema. */
    async getJson(path: string) {
      const { body } = await request(path);
      expect(consoleContracts[path.split(/[/?]/)[2]].output.parse(body)).toEqual(body);
      return body;
    },
    /** Publishes `text`, which Mastodon rejects once. */
    postFailing(text: string) {
      const body = { error: 'Validation failed: Text contains a blocked word' };
      sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'status', status: 422, body });
      return post(text);
    },
    /** Publishes `text`, and resets the connection to X, so that the publication is held. */
    async postHeld(text: string) {
      sandbox.x.faults.once({ operation: 'create' }, { kind: 'reset' });
      const message = await post(text);
      await waitUntil(async () => (await getStatuses(message)).bird === 'held');
      return message;
    },
    /** Posts `text` while Bluesky is rate-limited for an hour. */
    async postRateLimited(text: string) {
      sandbox.bluesky.faults.add({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + HOUR });
      const message = channel.post(text);
      await waitUntil(async () => (await call('accounts.list')).some(({ state }) => state === 'rate_limited'));
      return message;
    },
  };
}
