import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeRecordKey } from '../src/record-key.ts';
import { SLOT } from './support.ts';

test.each([
  [42, 0, '3mbd3542mo2ce'],
  [42, 1, '3mbd3542mo3ce'],
  [43, 0, '3mbd3542mq2ce'],
  [42, 64, '3mbd3542mo2cf'],
  [42, 129, '3mbd3542mo3cg'],
])('message %i, part %i has the stable key %s', (messageId, part, key) => {
  expect(computeRecordKey({ ...SLOT, messageId, part })).toBe(key);
});

test('every part of a very long thread has a distinct key', () => {
  const keys = Array.from({ length: 64 * 1024 }, (_, part) => computeRecordKey({ ...SLOT, part }));
  expect(new Set(keys).size).toBe(keys.length);
});

test('any slot gives a valid TID', async () => {
  const slot = fc.record({ chatId: fc.maxSafeInteger(), messageId: fc.nat(), date: fc.nat(2 ** 32), part: fc.nat() });
  const isTid = (key: string) => /^[2-7a-j][2-7a-z]{12}$/.test(key);
  await fc.assert(
    fc.property(slot, (value) => isTid(computeRecordKey(value))),
    { seed: 1 },
  );
});
