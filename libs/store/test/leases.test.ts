import { systemClock } from '@tgmirror/base';
import { beforeEach, expect, test } from 'vitest';
import { openStore, type Store } from '../src/index.ts';

const firstLease = { name: 'job', fence: 1 };
let now: number;
let store: Store;

const claim = (owner: string) => store.write(({ leases }) => leases.claim('job', owner, 100));
const renew = () => store.write(({ leases }) => leases.renew(firstLease, 100));
const release = () => store.write(({ leases }) => leases.release(firstLease));

beforeEach(async () => {
  now = 1000;
  store = await openStore({ path: ':memory:', clock: { ...systemClock, now: () => now } });
  expect(await claim('a')).toEqual(firstLease);
  return () => store.close();
});

test('a held lease cannot be claimed again, even by its owner', async () => {
  expect(await claim('b')).toBeUndefined();
  expect(await claim('a')).toBeUndefined();
  expect(store.leases.listHolders('jo')).toMatchObject([{ name: 'job', owner: 'a' }]);
  expect(store.leases.getState('job')).toBe('held');
});

test('renew extends the expiry', async () => {
  now += 99;
  expect(await renew()).toBe(true);
  now += 99;
  expect(store.leases.isHeld(firstLease)).toBe(true);
});

test('an expired lease can be neither renewed nor released', async () => {
  now += 100;
  expect(store.leases.isHeld(firstLease)).toBe(false);
  expect(await renew()).toBe(false);
  expect(await release()).toBe(false);
  expect(store.leases.getState('job')).toBe('expired');
});

test('each claim has a higher fence, which invalidates the previous holder', async () => {
  expect(await release()).toBe(true);
  expect(store.leases.getState('job')).toBe('free');
  expect(await claim('a')).toEqual({ name: 'job', fence: 2 });
  expect(store.leases.isHeld(firstLease)).toBe(false);
  expect(await release()).toBe(false);
});

test('invalidateAll frees every lease, and raises its fence above any issued after a backup', async () => {
  await store.write(({ leases }) => leases.invalidateAll());
  expect(store.leases.isHeld(firstLease)).toBe(false);
  expect((await claim('b'))?.fence).toBeGreaterThan(1_000_000);
});
