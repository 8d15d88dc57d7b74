import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { applyCommand, applyEvent, checkRoute, findSourceRetraction, planNewPublication } from '../src/index.ts';
import { createPublication, createRemoteState, NOW } from './fixtures.ts';

const UNPUBLISHED = { parts: [], generation: 0 };
const PUBLISHED = createRemoteState();

test.each([
  ['unrouted', 'publish', UNPUBLISHED, 'skipped'],
  ['unrouted', 'publish', PUBLISHED, 'outdated'],
  ['unrouted', 'retract', PUBLISHED, undefined],
  ['hashtag', 'publish', UNPUBLISHED, 'skipped'],
  ['hashtag', 'publish', PUBLISHED, undefined],
  ['hashtag', 'replace', { ...PUBLISHED, parts: [], complete: { parts: 1 } }, undefined],
  ['protected', 'publish', PUBLISHED, 'outdated'],
  ['route-pending', 'publish', UNPUBLISHED, 'waiting'],
])('checkRoute %#: %s with the intent %s', (cause, intent, remoteState, expected) => {
  const context = { task: { intent, routeCheck: { cause, reason: 'Reason.' } }, now: NOW };
  expect(checkRoute({ remoteState }, context)?.status).toBe(expected);
});

const RESTORE_GAPS = [{ since: NOW - DAY, until: NOW + SECOND }];

test.each([
  [{ isRouteRestarted: true, routedAt: NOW + SECOND }, { cause: 'old' }],
  [{ isRouteRestarted: true, routedAt: NOW + 500 }, { cause: 'queued' }],
  [{ isRouteRestarted: true, routedAt: NOW + 500, trigger: 'edit' }, { cause: 'old' }],
  [{ restoreGaps: RESTORE_GAPS }, { status: 'held', cause: 'restore-gap', mayHaveUnrecordedCopy: true }],
  [
    { restoreGaps: RESTORE_GAPS, trigger: 'backfill' },
    { status: 'waiting', mayHaveUnrecordedCopy: true },
  ],
  [{ restoreGaps: [{ since: 0, until: NOW - MINUTE }] }, { status: 'waiting', mayHaveUnrecordedCopy: false }],
  [
    { sourceRetraction: 'Reason.', trigger: 'backfill' },
    { status: 'retracted', intent: 'retract' },
  ],
])('planNewPublication with %j', (overrides, expected) => {
  const input = { post: { date: NOW / SECOND }, delaySeconds: 0, routedAt: 0, trigger: 'original', now: NOW };
  expect(planNewPublication({ ...input, ...overrides })).toMatchObject(expected);
});

const RETRACTED = { intent: 'retract', retraction: 'Reason.', createdAt: 1, changedAt: 5 };

test.each([
  ['no publication', [], undefined],
  ['every publication retracted', [RETRACTED, RETRACTED], 'Reason.'],
  ['another account kept', [RETRACTED, { intent: 'publish', createdAt: 1 }], undefined],
  ['another account planned later by version 0.1.0', [RETRACTED, { intent: 'publish', createdAt: 9 }], 'Reason.'],
])('findSourceRetraction with %s', (_, publications, expected) => {
  expect(findSourceRetraction(publications)).toBe(expected);
});

test('a retraction after a restore is held until the operator resolves it', () => {
  const queued = createPublication();
  const restored = { ...queued, ...applyEvent(queued, 'database-restored', NOW).fields };
  const retracting = { ...restored, ...applyCommand(restored, { name: 'retract' }, NOW).fields };
  expect(retracting).toMatchObject({ status: 'held', cause: 'restored', intent: 'retract' });
  expect(applyCommand(retracting, { name: 'drop' }, NOW).fields).toMatchObject({
    cause: 'retracting',
    mayHaveUnrecordedCopy: false,
  });
  expect(applyCommand(restored, { name: 'drop' }, NOW).fields.mayHaveUnrecordedCopy).toBeUndefined();
});
