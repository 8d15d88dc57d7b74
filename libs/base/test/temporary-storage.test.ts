import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { MINUTE, TemporaryStorage } from '../src/index.ts';
import { createTemporaryStorage } from './support.ts';

const MIB = 2 ** 20;

function createFile(storage: TemporaryStorage) {
  const scope = storage.createScope();
  const path = scope.createPath('.mp4');
  writeFileSync(path, 'content');
  return { scope, path };
}

it("deletes a scope's files on disposal, and cancels every scope on closing", async () => {
  const storage = createTemporaryStorage();
  const [first, second] = [createFile(storage), createFile(storage)];
  await first.scope[Symbol.asyncDispose]();
  expect([existsSync(first.path), existsSync(second.path)]).toEqual([false, true]);
  await storage[Symbol.asyncDispose]();
  expect(second.scope.signal.aborted).toBe(true);
  expect(readdirSync(storage.parentDirectory)).toEqual([]);
});

it('deletes the directory of a dead process, and nothing else', async () => {
  const storage = createTemporaryStorage();
  const { parentDirectory } = storage;
  await using dead = new TemporaryStorage({ parentDirectory, maxBytesInFlight: MIB });
  await using live = new TemporaryStorage({ parentDirectory, maxBytesInFlight: MIB });
  const paths = [dead, live, storage].map((owner) => dirname(createFile(owner).path));
  const unrelated = join(parentDirectory, 'unrelated');
  mkdirSync(unrelated);
  await Promise.all([dead, live, storage].map((owner) => owner.removeAbandoned()));
  const past = new Date(Date.now() - 2 * MINUTE);
  for (const path of [paths[0], paths[2], unrelated]) utimesSync(path, past, past);
  await storage.removeAbandoned();
  expect([...paths, unrelated].map((path) => existsSync(path))).toEqual([false, true, true, true]);
});

/** Requests a reservation from the budget of 256 MiB. */
function reserveBytes(storage: TemporaryStorage, mebibytes: number, group: string) {
  const reservation = { scope: storage.createScope(), state: 'waiting' };
  storage.reserve(reservation.scope, mebibytes * MIB, group).then(
    () => Object.assign(reservation, { state: 'granted' }),
    () => Object.assign(reservation, { state: 'cancelled' }),
  );
  return reservation;
}

async function countGranted(reservations: { state: string }[]) {
  await setImmediate();
  return reservations.filter(({ state }) => state === 'granted').length;
}

it('grants one group half of the budget, in order, and skips a cancelled reservation', async () => {
  const storage = createTemporaryStorage();
  const reservations = Array.from({ length: 9 }, () => reserveBytes(storage, 20, 'chat'));
  expect(await countGranted(reservations)).toBe(6);
  await reservations[6].scope[Symbol.asyncDispose]();
  await reservations[0].scope[Symbol.asyncDispose]();
  await setImmediate();
  expect(reservations.slice(6).map(({ state }) => state)).toEqual(['cancelled', 'granted', 'waiting']);
  expect(await countGranted([reserveBytes(storage, 20, 'other chat')])).toBe(1);
});

it('grants a small file while files larger than the budget fill it', async () => {
  const storage = createTemporaryStorage();
  expect(
    await countGranted(Array.from({ length: 20 }, (_, index) => reserveBytes(storage, 2000, `chat ${index}`))),
  ).toBe(7);
  expect(await countGranted([reserveBytes(storage, 0.1, 'photo chat')])).toBe(1);
});
