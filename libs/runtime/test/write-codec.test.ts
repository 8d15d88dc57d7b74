import { expect, test } from 'vitest';
import { decodeWrite, encodeWrite } from '../src/publisher-thread/write-codec.ts';

const LEASE = { name: 'lane:3', fence: 2, accountId: 3, credentials: 'key' };
const SPENDING = { day: 4, dollars: 0.5, correctionDollars: 0.25 };

const FULL_CHANGE = {
  id: 5,
  rowVersion: 6,
  remoteState: '{"parts":[]}',
  attempt: null,
  remoteId: '77',
  result: { status: 'waiting', reason: null, dueAt: 7 },
  pendingWrite: { dueAt: 8 },
  lateWriteUpdate: { id: 9 },
  pacing: { intervalMs: 10 },
};

test.each([
  ['no optional property', LEASE, { sequence: 1, changes: [{ id: 5, rowVersion: 6 }], spending: SPENDING }],
  [
    'every property',
    { ...LEASE, clockSetting: { bootId: 'boot', bootTime: 11 } },
    {
      sequence: 1,
      changes: [FULL_CHANGE],
      attemptStart: { id: 12, rowVersion: 13, attempt: '{}' },
      preparingIds: [14],
      spending: SPENDING,
      lastTimestamp: 15,
    },
  ],
])('a write with %s is the same in the other thread', (_, lease, batch) => {
  expect(decodeWrite(structuredClone(encodeWrite(lease, batch)))).toEqual([lease, batch]);
});
