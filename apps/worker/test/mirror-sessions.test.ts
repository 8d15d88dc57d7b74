import { createLogger } from '@tgmirror/base';
import { expect, test, vi } from 'vitest';
import { MirrorSessions } from '../src/mirror-sessions.ts';

const { signal } = new AbortController();
const createJob = (account: string) => ({ jobId: `job-${account}`, data: { account } });

/** Each session lasts until the test calls the function at its index in `endSession`. */
function createSessions(concurrency: number) {
  const endSession: ((result: { outcome: string }) => void)[] = [];
  const run = vi.fn(() => new Promise((resolve) => endSession.push(resolve)));
  const publishers = { claimAndRun: run, get: async () => ({ publisher: { run } }) };
  const deps = { config: { worker: { concurrency } }, log: createLogger('silent'), publishers };
  return { sessions: new MirrorSessions(deps, {}, 'mastodon'), run, endSession };
}

test('a local start counts against worker.concurrency', async () => {
  const { sessions, run, endSession } = createSessions(1);
  expect(sessions.startLocally(createJob('a'), signal)).toBe(true);
  expect(sessions.startLocally(createJob('b'), signal)).toBe(false);
  void sessions.run('b', 'job-b', signal);
  await new Promise(setImmediate);
  expect(run).toHaveBeenCalledTimes(1);
  endSession[0]({ outcome: 'done' });
  await vi.waitFor(() => expect(run).toHaveBeenCalledTimes(2));
});

test('after a retried transaction, the job reports the session that got the lease, and `close` waits for it', async () => {
  const { sessions, endSession } = createSessions(2);
  sessions.startLocally(createJob('a'), signal);
  sessions.startLocally(createJob('a'), signal);
  const onClosed = vi.fn();
  const closing = sessions.close().then(onClosed);
  endSession[1]({ outcome: 'idle' });
  await new Promise(setImmediate);
  expect(onClosed).not.toHaveBeenCalled();
  endSession[0]({ outcome: 'done' });
  await closing;
  expect(await sessions.run('a', 'job-a', signal)).toEqual({ outcome: 'done' });
});
