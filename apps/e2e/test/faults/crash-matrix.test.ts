import { MIRROR_ROLES } from '@tgmirror/worker';
import type { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { hasAccountLease } from '../support/mirror.ts';
import { connectToRedis } from '../support/redis.ts';
import { waitUntil } from '../support/wait.ts';
import {
  createStoredStateReader,
  expectCompletePost,
  expectWrittenOnce,
  resolveHeldPublication,
  waitForCompletion,
} from './matrix/assertions.ts';
import { type CrashCase, createCrashCases, isOnDiscord } from './matrix/cases.ts';
import { ATTEMPT_WRITTEN, CRASH_POINTS, type CrashPoint } from './matrix/crash-points.ts';

const SLOW_TEST_OPTIONS = { timeout: 180_000 };
const config = { telegram: { intake: 'external' }, timing: { lease_seconds: 3, reconcile_seconds: 0.5 } } as const;

/** Starts a worker process, and resolves when the publishers of all cases are blocked at `crashPoint`. */
async function runUntilCrashPoint(crashPoint: CrashPoint, transport: string) {
  const fleet = await createFleetEnvironment({ config });
  const { mirror, cases } = await createCrashCases(fleet);
  const readStoredStates = createStoredStateReader(mirror, cases);
  const startWorker = () => (transport === 'HTTP' ? fleet.startRemoteWorker() : fleet.startLocal('worker'));
  const [firstWorker] = await Promise.all([
    waitUntilReady(startWorker()),
    transport === 'HTTP' && waitUntilReady(fleet.startLocal('daemon')),
  ]);
  const holds = cases.map(crashPoint.holdRequest);
  await Promise.all(cases.map(({ account }) => mirror.call('accounts.resume', { account: account.name })));
  await Promise.all(holds.map((hold) => hold.arrived));
  // On X, a resend requires the operator's confirmation. Discord has no read-back, so there every open create does.
  const { openWrite } = crashPoint;
  const heldCases = cases.filter((crashCase) =>
    isOnDiscord(crashCase)
      ? openWrite === 'next' || (openWrite === 'first' && crashCase.kind !== 'edit')
      : crashCase.network === fleet.sandbox.x && crashPoint === ATTEMPT_WRITTEN,
  );
  return { fleet, mirror, cases, readStoredStates, startWorker, firstWorker, holds, heldCases };
}

const formatHeldCases = (cases: CrashCase[]): string[] => cases.map(({ account }) => `${account.name} held`).sort();

/** A killed worker's jobs stay in these Redis lists until another worker has run them. */
async function isDrained(redis: Redis): Promise<boolean> {
  const jobListKeys = MIRROR_ROLES.flatMap((queue) => [`tgmirror:${queue}:active`, `tgmirror:${queue}:wait`]);
  return (await redis.exists(jobListKeys)) === 0;
}

describe.each(['SQLite', 'HTTP'])(
  'with the publish store over %s, a create, an album, an edit and a thread part',
  (transport) => {
    test.for(CRASH_POINTS)(
      'appear once on each network after a kill at $name',
      SLOW_TEST_OPTIONS,
      async (crashPoint) => {
        const { fleet, mirror, cases, readStoredStates, startWorker, firstWorker, holds, heldCases } =
          await runUntilCrashPoint(crashPoint, transport);
        const redis = connectToRedis(fleet.redis.url);
        if (crashPoint.expectedState.lease === 'free') {
          await redis.call('CLIENT', 'PAUSE', SLOW_TEST_OPTIONS.timeout, 'WRITE');
          for (const hold of holds) hold.release();
          await waitUntil(() => !hasAccountLease(mirror.runtime));
        }
        const statesAtKill = readStoredStates();
        await firstWorker.stop('SIGKILL');
        await redis.call('CLIENT', 'UNPAUSE');
        for (const hold of holds) hold[crashPoint.isRequestApplied ? 'release' : 'drop']();

        startWorker();
        await waitUntil(() => isDrained(redis));
        expect(await waitForCompletion(mirror)).toEqual(formatHeldCases(heldCases));
        for (const crashCase of heldCases) await resolveHeldPublication(mirror, crashCase);
        expect(await waitForCompletion(mirror)).toEqual([]);
        for (const crashCase of cases) {
          expectCompletePost(crashCase, { inOrder: !heldCases.includes(crashCase) });
          expectWrittenOnce(crashCase);
        }
        expect(statesAtKill).toMatchObject(cases.map(() => crashPoint.expectedState));
      },
    );

    test(
      'appear once on each network when a worker is stopped during a request and resumes after its lease',
      SLOW_TEST_OPTIONS,
      async () => {
        const { mirror, cases, startWorker, firstWorker, holds, heldCases } = await runUntilCrashPoint(
          ATTEMPT_WRITTEN,
          transport,
        );
        // Holds the write lock, because a process that is stopped inside a transaction blocks every other writer.
        await mirror.runtime.store.write(() => firstWorker.child.kill('SIGSTOP'));
        startWorker();
        expect(await waitForCompletion(mirror)).toEqual(formatHeldCases(heldCases));

        for (const hold of holds) hold.release();
        firstWorker.child.kill('SIGCONT');
        await waitUntil(() => firstWorker.output.stderr.match(/account interrupted/g)?.length === cases.length);
        expect(await waitForCompletion(mirror)).toEqual([]);
        for (const crashCase of cases) expectCompletePost(crashCase, { inOrder: !heldCases.includes(crashCase) });
      },
    );
  },
);
