import { MINUTE, SECOND } from '@tgmirror/base';
import type { TestRedis } from '@tgmirror/queue/testing';
import { SteppingClock } from '@tgmirror/sandbox';
import { expect, onTestFailed } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { assertTimeline } from './assert-timeline.ts';
import { Author } from './author.ts';
import { FaultInjector } from './fault-injector.ts';
import { type Fleet, startFleet } from './fleet.ts';
import { assertRetractionsTrue } from './invariants.ts';
import { decideDeletions, isPermanentlyRejected, resolveHeldPublications } from './operator.ts';
import { Owner } from './owner.ts';
import { RouteTable } from './route-table.ts';
import type { Script, ScriptEvent } from './script.ts';
import { injectProbeFaults } from './telegram-faults.ts';
import { writeTraceFile } from './trace-file.ts';

const ERROR_LEVEL = 50;

/** Faults continue for as long as any backlog could take. The remaining rounds resolve held posts without faults. */
const ROUNDS_WITH_FAULTS = 50;
const ROUNDS_WITHOUT_FAULTS = 20;

/** The probe's rate allows one full pass in each step. All steps cover the longest interval of a run's posts. */
const PROBE_STEP_MS = 10 * SECOND;
const MAX_PROBE_STEPS = 200;

/** Runs `script` against a fleet, and asserts the invariants and the final timelines. Returns the event counts. */
export async function runScript(script: Script, redis: TestRedis): Promise<Record<string, number>> {
  const injector = new FaultInjector();
  const hostClock = new SteppingClock(injector);
  const config = { redis_url: redis.url, telegram: { intake: 'external' } } as const;
  const environment = await createTestEnvironment({ clock: injector, logRequests: false, config });
  const { sandbox } = environment;
  const chats = [environment.channel, sandbox.telegram.addChannel({ username: 'sport' })] as const;
  const newAccount = sandbox.mastodon.addAccount('new');
  const accounts = [...environment.accounts, newAccount];
  const routeTable = new RouteTable(chats, accounts);
  routeTable.absentAccounts.add(newAccount);
  Object.assign(environment.config, routeTable.toConfig());
  Object.assign(environment.toot.settings, script.mastodon);
  Object.assign(environment.bird.settings, script.x);

  await redis.flush();
  const fleet = await startFleet(environment, injector, hostClock);
  const author = new Author(fleet, chats, routeTable, script);
  const owner = new Owner(fleet, author, routeTable);
  const { sources } = author;
  onTestFailed(() => void process.stderr.write(`Trace file: ${writeTraceFile(injector, accounts, fleet.warnings)}\n`));
  let round = 0;
  const takeFault = <T>(sequence: Iterator<T>) => (round < ROUNDS_WITH_FAULTS ? sequence.next().value : undefined);
  for (const [index, network] of [sandbox.bluesky, sandbox.mastodon, sandbox.x].entries()) {
    const getNextFault = () => takeFault(script.faultSequences[index]) ?? { kind: 'none' };
    network.faults.decide((request) => injector.decideFault(request, getNextFault()));
  }
  injectProbeFaults(sandbox.telegram, injector, sources, () => takeFault(script.probeFaults) ?? 'none');

  async function runAndProbe(ms: number): Promise<void> {
    await fleet.runFor(ms);
    await assertRetractionsTrue(fleet, accounts, sources);
    await fleet.call('deletions.check');
  }

  async function runOperator(): Promise<void> {
    await resolveHeldPublications(fleet, injector);
    await decideDeletions(fleet, injector, sources);
  }

  async function applyEvent(event: ScriptEvent): Promise<void> {
    if (event.kind === 'wait') return runAndProbe(event.ms);
    if (event.kind === 'resolve-held') return runOperator();
    injector.recordEvent(event);
    if (event.kind === 'flush-redis') return redis.flush();
    if (event.kind === 'step-clock') return hostClock.step(event.errorMs - fleet.getClockErrorMs());
    if (event.kind === 'reconfigure') return owner.changeConfiguration(event.changes, environment.accounts);
    if (event.kind === 'lose-access') {
      chats[event.chat].membership = 'left';
      for (let step = 0; step < event.stepCount; step++) await runAndProbe(PROBE_STEP_MS);
      chats[event.chat].membership = 'administrator';
      return;
    }
    const source = sources.at(-1 - event.offsetFromNewest);
    if (source) await (event.kind === 'edit' ? author.edit(source, event.variant) : author[event.kind](source));
  }

  for (const [index, { source, events }] of script.steps.entries()) {
    if (index === script.redisRestartIndex) {
      await redis.stop().then(redis.start);
      injector.countEvent('restart-redis');
    }
    if (index === script.newAccountIndex) await owner.addAccountWithBackfill(newAccount);
    await author.post(source);
    for (const event of events) await applyEvent(event);
  }
  if (routeTable.absentAccounts.size > 0) await applyEvent({ kind: 'reconfigure', changes: [] });
  do {
    await runAndProbe(3 * MINUTE);
    await runOperator();
    for (let step = 0; step < MAX_PROBE_STEPS && (await hasUndetectedDeletion(fleet, author)); step++) {
      await runAndProbe(PROBE_STEP_MS);
      await decideDeletions(fleet, injector, sources);
    }
  } while (
    ++round < ROUNDS_WITH_FAULTS + ROUNDS_WITHOUT_FAULTS &&
    (await listUnfinishedWork(fleet, injector)).length > 0
  );

  owner.assertRoutesObeyed();
  await assertRetractionsTrue(fleet, accounts, sources);
  for (const account of accounts) {
    const rows = await fleet.call('publications.list', { account: account.name, limit: sources.length });
    const postWarnings = fleet.warnings.filter((line) => line.msg === 'post' && line.account === account.name);
    assertTimeline(account, sources, rows, new Set(postWarnings.flatMap(({ ref }) => ref ?? [])));
    for (const { status } of rows)
      for (const kind of ['publications', `publications ${status}`]) injector.countEvent(kind);
  }
  expect(await listUnfinishedWork(fleet, injector)).toEqual([]);
  expect(fleet.warnings.filter(({ level }) => level >= ERROR_LEVEL)).toEqual([]);
  expect(fleet.getRuntime().store.db.sqlite.pragma('integrity_check', { simple: true })).toBe('ok');
  return injector.eventCounts;
}

/** Whether a deleted source is still published on an account to which it has always been routed. */
async function hasUndetectedDeletion({ call }: Fleet, { sources }: Author): Promise<boolean> {
  const rows = await call('publications.list', { status: 'published', limit: 10_000 });
  return sources.some(
    ({ ref, isDeleted, expectations }) =>
      isDeleted &&
      [...expectations].some(
        ([{ name }, { allowedCauses }]) =>
          !allowedCauses.has('unrouted') && rows.some((row) => row.ref === ref && row.account === name),
      ),
  );
}

async function listUnfinishedWork(fleet: Fleet, { nextTimerAt }: FaultInjector): Promise<unknown[]> {
  const held = await fleet.call('publications.list', { status: 'held' });
  const heldIds = held.map(({ id }) => id);
  return [
    ...(nextTimerAt < Infinity ? ['a request is still in flight'] : []),
    ...fleet.listLateWritePublicationIds().filter((id) => !heldIds.includes(id)),
    ...held.filter(({ reason }) => !isPermanentlyRejected(reason)),
    ...(await fleet.call('publications.list', { status: 'waiting' })),
  ];
}
