import { setImmediate } from 'node:timers/promises';
import { hasSameProviderKeys, type LiveConfig } from '@tgmirror/config';
import type { PublishJob } from '@tgmirror/planning';
import type { JobQueue } from '@tgmirror/queue';
import { keepGrantsAlive } from './keep-alive.ts';
import { consumeMirrorQueue, listAccountNames, type MirrorJobDeps, warmUpAccounts } from './mirror-jobs.ts';
import { MirrorSessions } from './mirror-sessions.ts';
import { listRoleProviders, type Role } from './roles.ts';

export interface MirrorWorker {
  /** See `MirrorSessions.startLocally`. Returns false if the job's network is not among the roles. */
  startLocally(job: PublishJob): boolean;
  /** Waits for each publisher to finish its current post, and closes the job queue. */
  close(): Promise<void>;
}

/** Consumes the mirror queues in `roles`, and keeps their accounts logged in. */
export function startMirrorRoles(
  deps: MirrorJobDeps & { liveConfig: LiveConfig },
  jobQueue: JobQueue,
  roles: readonly Role[],
): MirrorWorker {
  const { config, liveConfig } = deps;
  const providers = listRoleProviders(roles);
  const controller = new AbortController();
  const { signal } = controller;
  const sessionsByProvider = new Map(providers.map((name) => [name, new MirrorSessions(deps, jobQueue, name)]));
  for (const [provider, sessions] of sessionsByProvider) consumeMirrorQueue(jobQueue, provider, deps, sessions);
  const warmUp = warmUpAccounts(deps, listAccountNames(config, providers), signal);
  let backgroundTasks: Promise<unknown> = warmUp.then(() => keepGrantsAlive(deps, providers, signal));
  let previousAccounts = config.accounts;
  liveConfig.onChange(() => {
    const changedNames = listAccountNames(config, providers).filter((name) => {
      const previous = Object.hasOwn(previousAccounts, name) && previousAccounts[name];
      return !previous || !hasSameProviderKeys(previous, config.accounts[name]);
    });
    previousAccounts = config.accounts;
    // The listener runs inside the reload, before that has discarded the outdated publishers.
    const loggingIn = setImmediate().then(() => warmUpAccounts(deps, signal.aborted ? [] : changedNames, signal));
    backgroundTasks = Promise.all([backgroundTasks, loggingIn]);
  });
  return {
    startLocally: (job) => sessionsByProvider.get(job.provider)?.startLocally(job, signal) ?? false,
    async close() {
      controller.abort();
      await Promise.all([
        jobQueue.close(),
        backgroundTasks,
        ...sessionsByProvider.values().map((sessions) => sessions.close()),
      ]);
    },
  };
}
