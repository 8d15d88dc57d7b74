import { DAY, MINUTE } from '@tgmirror/base';
import { mergeStyles } from '@tgmirror/config';
import { expect, test } from 'vitest';
import { checkPacing, EMPTY_REMOTE_STATE, getPacing, projectBackfillPost } from '../src/index.ts';

const STATE = { nextLiveAt: 5000, nextBackfillAt: 9000 };
const NEW_POST = { backdate: null, intent: 'publish', remoteState: null };
const PACED = { min_interval_seconds: 2 };

test.each([
  ['a live post by default', NEW_POST, {}, undefined],
  ['a live post', NEW_POST, PACED, { field: 'nextLiveAt', notBefore: 5000, intervalMs: 2000 }],
  [
    'a backfill by default',
    { ...NEW_POST, backdate: 1 },
    {},
    { field: 'nextBackfillAt', notBefore: 9000, intervalMs: MINUTE },
  ],
  ['an unpaced backfill', { ...NEW_POST, backdate: 1 }, { ...PACED, backfill_interval_seconds: 0 }, undefined],
  ['an edit', { ...NEW_POST, remoteState: { postedAt: 1 } }, PACED, undefined],
  ['a retraction', { ...NEW_POST, intent: 'retract' }, PACED, undefined],
])('the pacing of %s', (_, publication, style, expected) => {
  expect(getPacing(publication, mergeStyles(style), () => STATE)).toEqual(expected);
});

test.each([
  [EMPTY_REMOTE_STATE, 4999, { status: 'waiting', cause: 'paced', dueAt: 5000 }],
  [EMPTY_REMOTE_STATE, 5000, undefined],
  [{ postedAt: 1 }, 4999, undefined],
])('checkPacing of %j at %d', (remoteState, now, expected) => {
  const update = checkPacing({ field: 'nextLiveAt', notBefore: 5000, intervalMs: 1 }, remoteState, now);
  expect(update).toEqual(expected && expect.objectContaining(expected));
});

test.each([
  ['free posts', [0, 0, 0], 2 * MINUTE],
  ['posts over half of the budget', [0.2, 0.2, 0.2, 0.2, 0.2], 2 * DAY],
  ['a post over the whole budget', [0.2, 5, 0.2], MINUTE],
])('the projected end of %s', (_, costs, expected) => {
  let projection = { endsAt: 0, nextAt: 0, spending: { day: 0, dollars: 0, correctionDollars: 0 } };
  for (const dollars of costs)
    projection = projectBackfillPost(projection, { dollars, intervalMs: MINUTE, dailyBudget: 1 });
  expect(projection.endsAt).toBe(expected);
});
