import { createLogger } from '@tgmirror/base';
import type { Operations } from '@tgmirror/operations';
import type { Plugin } from '@tgmirror/plugins';
import { InProcessJobQueue } from '@tgmirror/queue';
import type { RuntimeOptions } from '@tgmirror/runtime';
import { parseConfigWithPlugins, QUEUE_NAMES } from '@tgmirror/runtime';
import { openTestRuntime } from '@tgmirror/runtime/testing';
import { startWorker } from '@tgmirror/worker';
import { onTestFinished } from 'vitest';
import type { TestEnvironment } from './test-environment.ts';

type Options = Omit<RuntimeOptions, 'config'> & { plugins?: Plugin[] };

export type Mirror = Awaited<ReturnType<typeof openMirror>>;

/**
 * Opens the environment's data directory in this process, with no worker. Link cards are fetched only if
 * `options.cards` is given.
 */
export async function openMirror({ config, directory }: TestEnvironment, { plugins, ...options }: Options = {}) {
  const runtime = await openTestRuntime({
    config: await parseConfigWithPlugins(config, directory, plugins),
    log: createLogger('silent'),
    cards: { fetch: async () => undefined },
    ...options,
  });
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= runtime.close());
  onTestFinished(close);
  const call = <Name extends keyof Operations>(name: Name, input: object = {}) => runtime.call(name, input);
  return { runtime, call, close };
}

/** Like `openMirror`, and starts a worker with every role on the in-process queue. */
export async function startMirror(environment: TestEnvironment, options?: Options) {
  const mirror = await openMirror(environment, options);
  const jobQueue = new InProcessJobQueue(mirror.runtime.log);
  const worker = await startWorker(mirror.runtime, jobQueue, QUEUE_NAMES);
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= worker.close().then(mirror.close));
  onTestFinished(close);
  return { ...mirror, jobQueue, close };
}

/** Whether any publisher holds the lease of an account. Such leases are stored with the prefix `lane:`. */
export const hasAccountLease = ({ store }: Mirror['runtime']): boolean => store.leases.listHolders('lane:').length > 0;
