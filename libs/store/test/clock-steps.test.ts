import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { SteppingClock } from '@tgmirror/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../src/index.ts';

const TTL_MS = 10 * SECOND;

function createHost() {
  const directory = mkdtempSync(join(tmpdir(), 'tgm-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const trueTime = { now: Date.UTC(2027, 0) };
  const clock = new SteppingClock({ now: () => trueTime.now, sleep: async () => undefined });
  async function openProcess() {
    const store = await openStore({ path: join(directory, 'tgmirror.db'), clock });
    onTestFinished(() => store.close());
    return store;
  }
  return { trueTime, clock, openProcess };
}

const claimLease = (store, owner) => store.write(({ leases }) => leases.claim('lease', owner, TTL_MS));

test.each([[[-HOUR]], [[HOUR]], [[-HOUR, HOUR, -HOUR]]])(
  'a lease lasts exactly its TTL across steps of %j ms',
  async (steps) => {
    const { trueTime, clock, openProcess } = createHost();
    const [holder, contender] = [await openProcess(), await openProcess()];
    const lease = await claimLease(holder, 'holder');
    trueTime.now += TTL_MS - 1;
    for (const stepMs of steps) {
      clock.step(stepMs);
      expect(holder.leases.isHeld(lease)).toBe(true);
      expect(await claimLease(contender, 'contender')).toBeUndefined();
      expect(holder.db.clock.now()).toBe(clock.now());
    }
    trueTime.now += 1;
    expect(holder.leases.isHeld(lease)).toBe(false);
    expect(await claimLease(await openProcess(), 'contender')).toEqual({ name: 'lease', fence: 2 });
  },
);

test('a step back does not revive an expired lease, even if its first transaction is rolled back', async () => {
  const { trueTime, clock, openProcess } = createHost();
  const store = await openProcess();
  const lease = await claimLease(store, 'holder');
  trueTime.now += TTL_MS;
  clock.step(-HOUR);
  await store.runAndRollBack(() => undefined);
  expect(store.leases.isHeld(lease)).toBe(false);
  expect(await store.write(({ leases }) => leases.renew(lease, TTL_MS))).toBe(false);
});

test('after a reboot with the clock set back, the time columns of any table keep their remaining duration', async () => {
  const { clock, openProcess } = createHost();
  const before = await openProcess();
  const [pastAt, dueAt] = [clock.now() - 2 * HOUR, clock.now() + MINUTE];
  before.db.sqlite.exec(`
    CREATE TABLE added_later (seen_at integer, due_at integer, blocked_until integer, size integer);
    INSERT INTO added_later VALUES (${pastAt}, ${dueAt}, ${Number.MAX_SAFE_INTEGER}, ${dueAt})`);
  await before.write(() => undefined);
  before.db.sqlite.exec(`UPDATE clock_reference SET boot_id = 'earlier', monotonic_ms = 1`);
  clock.step(-HOUR);
  const after = await openProcess();
  await after.write(() => undefined);
  expect(after.db.sqlite.prepare('SELECT * FROM added_later').get()).toEqual({
    seen_at: pastAt,
    due_at: clock.now() + MINUTE,
    blocked_until: Number.MAX_SAFE_INTEGER,
    size: dueAt,
  });
});

test('stored times are not shifted to a clock that has not been set', async () => {
  const { clock, openProcess } = createHost();
  const store = await openProcess();
  await store.write(({ alerts }) => alerts.setMarker('time', clock.now()));
  const storedAt = clock.now();
  clock.step(-storedAt);
  await store.write(() => undefined);
  expect(store.alerts.getMarker('time')).toBe(storedAt);
});
