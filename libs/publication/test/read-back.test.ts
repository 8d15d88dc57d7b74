import { DAY, HOUR, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { getScanStart } from '../src/read-back.ts';

const STARTED_AT = Date.UTC(2027, 0, 9);

/** How much earlier the scan starts than it would for a post that is dated at the attempt. */
function getExtensionMs(track, op, ageMs) {
  const attempt = { startedAt: STARTED_AT, write: { op } };
  const getStart = (postedAt) => getScanStart({ track, post: { date: postedAt / SECOND } }, attempt);
  return getStart(STARTED_AT) - getStart(STARTED_AT - ageMs);
}

test.each([
  ['live', 'create', HOUR, HOUR],
  ['upkeep', 'create', HOUR, HOUR],
  ['upkeep', 'create', 30 * DAY, DAY],
  ['upkeep', 'edit', HOUR, 0],
  ['backfill', 'create', HOUR, 0],
])('the scan for a %s %s of a post that is %i ms old reaches back %i ms', (track, op, ageMs, expected) => {
  expect(getExtensionMs(track, op, ageMs)).toBe(expected);
});
