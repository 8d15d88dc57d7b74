import { expect, it } from 'vitest';
import { applyInterruptedPreparation } from '../src/index.ts';

it.each([
  [{ failureCount: 0 }, { status: 'waiting', cause: 'backoff', failureCount: 1, dueAt: 100 }],
  [{ failureCount: 1 }, { status: 'waiting', cause: 'backoff', failureCount: 2, dueAt: 120 }],
  [{ failureCount: 9 }, { status: 'held', cause: 'tries' }],
  [{ intent: 'retract' }, undefined],
  [{ status: 'published' }, undefined],
])('an interrupted preparation of %j results in %j', (fields, expected) => {
  const publication = { status: 'waiting', intent: 'publish', track: 'live', failureCount: 0, ...fields };
  const result = applyInterruptedPreparation(publication, { now: 100, getBackoffMs: (count) => count * 10 });
  expect(result).toEqual(expected && expect.objectContaining(expected));
});
