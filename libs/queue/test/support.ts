import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { Logger } from '@tgmirror/base';
import { type ConfigInput, parseConfig } from '@tgmirror/config';
import { PROVIDERS } from '@tgmirror/runtime';
import { Queue } from 'bullmq';
import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import { type Job, type JobQueue, openJobQueue, type QueueName } from '../src/index.ts';

export const waitUntil = <T>(check: () => T | Promise<T>): Promise<T> =>
  vi.waitFor(check, { timeout: 15_000, interval: 10 });

export function createRecordingLogger(): { log: Logger; messages: string[] } {
  const messages: string[] = [];
  return { log: pino({}, { write: (line) => messages.push(JSON.parse(line).msg) }), messages };
}

/** Opens a JobQueue that is closed when the test ends. */
export async function openTestQueue(
  input: ConfigInput,
  { startPrivate = false, log = createRecordingLogger().log } = {},
): Promise<JobQueue> {
  const jobQueue = await openJobQueue({
    config: parseConfig(input, { baseDir: tmpdir(), providers: PROVIDERS }),
    log,
    startPrivate,
  });
  onTestFinished(() => jobQueue.close());
  return jobQueue;
}

/** Consumes `queue` with concurrency 1, and appends each job to the returned array. */
export function collectJobs(jobQueue: JobQueue, queue: QueueName): Job[] {
  const jobs: Job[] = [];
  jobQueue.consume(queue, { concurrency: 1 }, async (job) => void jobs.push(job));
  return jobs;
}

/** Opens the queue as an external BullMQ client would. */
export function openBullQueue(url: string, name: QueueName): Queue {
  const queue = new Queue(name, { connection: { url }, prefix: 'tgmirror' });
  onTestFinished(() => queue.close());
  return queue;
}

/** Starts a process that blocks in the job `held` of `mirror-x`. Resolves with a function that kills it. */
export async function startBlockingWorker(input: ConfigInput): Promise<() => Promise<unknown>> {
  const args = [
    '--import',
    'tsx',
    fileURLToPath(new URL('blocking-worker.ts', import.meta.url)),
    JSON.stringify(input),
  ];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const kill = async (): Promise<void> => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  await once(child.stdout, 'data');
  return kill;
}
