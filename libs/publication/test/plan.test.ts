import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { planExistingPublication, planNewPublication } from '../src/index.ts';
import { createPublication, createRemoteState, NOW } from './fixtures.ts';

const createInput = (overrides) => ({
  post: { date: NOW / SECOND },
  contentHash: 'hash',
  rejection: undefined,
  delaySeconds: 0,
  routedAt: 0,
  trigger: 'original',
  now: NOW,
  ...overrides,
});

const OLD_POST = { date: (NOW - 2 * DAY) / SECOND };
const PROTECTED = { cause: 'protected', reason: 'Protected.' };
const MISSING_HASHTAG = { cause: 'hashtag', reason: 'No included hashtag.' };
const EXCLUDED_HASHTAG = { cause: 'hashtag', reason: 'Excluded hashtag.' };

test.each([
  { name: 'a live post', input: {}, expected: { status: 'waiting', cause: 'queued', track: 'live', dueAt: NOW } },
  {
    name: 'a delayed post',
    input: { delaySeconds: 60 },
    expected: { status: 'waiting', cause: 'delayed', dueAt: NOW + MINUTE, waitingSince: NOW + MINUTE },
  },
  {
    name: 'a backfilled post',
    input: { trigger: 'backfill', post: OLD_POST, routedAt: NOW, delaySeconds: 60, backdate: 5 },
    expected: { status: 'waiting', track: 'backfill', dueAt: NOW, waitingSince: null, backdate: 5 },
  },
  {
    name: 'an old submitted post',
    input: { trigger: 'handover', post: OLD_POST, routedAt: NOW, mediaRequired: true },
    expected: { status: 'waiting', track: 'live', mediaRequired: true },
  },
  { name: 'a filtered post', input: { rejection: PROTECTED }, expected: { status: 'skipped', cause: 'protected' } },
  { name: 'a post within the route grace period', input: { routedAt: NOW + MINUTE }, expected: { status: 'waiting' } },
  {
    name: 'a post before the route',
    input: { routedAt: NOW + 2 * MINUTE },
    expected: { status: 'skipped', cause: 'old' },
  },
  {
    name: 'an edit of an old post',
    input: { trigger: 'edit', post: OLD_POST },
    expected: { status: 'skipped', cause: 'old' },
  },
])('planNewPublication: $name', ({ input, expected }) => {
  expect(planNewPublication(createInput(input))).toMatchObject({ intent: 'publish', revision: 1, ...expected });
});

const PUBLISHED = { status: 'published', cause: null, remoteState: createRemoteState() };
const EDIT = { trigger: 'edit', contentHash: 'edited' };

test.each([
  { name: 'the same content', publication: PUBLISHED, input: { trigger: 'edit' } },
  { name: 'an edit after a retraction', publication: { ...PUBLISHED, intent: 'retract' }, input: EDIT },
  { name: "an edit after the operator's skip", publication: { status: 'skipped', cause: 'operator' }, input: EDIT },
  {
    name: 'a reaction to a skipped post',
    publication: { status: 'skipped', cause: 'old' },
    input: { trigger: 'edit' },
  },
  {
    name: 'a backfill of an empty post',
    publication: { status: 'skipped', cause: 'empty' },
    input: { trigger: 'backfill' },
  },
  {
    name: 'a backfill of a filtered post',
    publication: { status: 'skipped', cause: 'protected' },
    input: { trigger: 'backfill', rejection: PROTECTED },
  },
])('planExistingPublication ignores $name', ({ publication, input }) => {
  expect(planExistingPublication(createPublication(publication), createInput(input))).toEqual({ kind: 'unchanged' });
});

test.each([
  {
    name: 'a published post',
    publication: PUBLISHED,
    expected: { status: 'waiting', cause: 'edited', track: 'upkeep' },
  },
  { name: 'a failed post', publication: { status: 'failed' }, expected: { status: 'waiting', cause: 'edited' } },
  {
    name: 'a post in backoff',
    publication: { cause: 'backoff', failureCount: 2, dueAt: NOW + MINUTE },
    expected: { cause: 'edited', track: 'live', dueAt: NOW, failureCount: 0 },
  },
  {
    name: 'a delayed post',
    publication: { cause: 'delayed', dueAt: NOW + MINUTE },
    expected: { cause: 'delayed', dueAt: NOW + MINUTE },
  },
  {
    name: 'a held post',
    publication: { status: 'held', cause: 'unknown' },
    expected: { status: 'held', cause: 'unknown' },
  },
  { name: 'a skipped post', publication: { status: 'skipped', cause: 'empty' }, expected: { cause: 'queued' } },
  {
    name: 'a published post that gains an excluded hashtag',
    publication: PUBLISHED,
    rejection: EXCLUDED_HASHTAG,
    optOutHashtag: 'nomirror',
    expected: { status: 'waiting', cause: 'retracting', intent: 'retract' },
  },
  {
    name: 'a published post that loses its included hashtag',
    publication: PUBLISHED,
    rejection: MISSING_HASHTAG,
    expected: { status: 'waiting', cause: 'edited' },
  },
  {
    name: 'a queued post that loses its included hashtag',
    publication: {},
    rejection: MISSING_HASHTAG,
    expected: { status: 'skipped', cause: 'hashtag' },
  },
  {
    name: 'a published post that becomes protected',
    publication: PUBLISHED,
    rejection: PROTECTED,
    expected: { status: 'outdated', cause: 'protected' },
  },
])('planExistingPublication applies an edit to $name', ({ publication, rejection, optOutHashtag, expected }) => {
  const before = createPublication(publication);
  const { fields } = planExistingPublication(before, createInput({ ...EDIT, rejection, optOutHashtag }));
  expect({ ...before, ...fields }).toMatchObject({ revision: 2, contentHash: 'edited', ...expected });
});

test('a backfill queues a post that was skipped as old, at the same revision', () => {
  const skipped = createPublication({ status: 'skipped', cause: 'old' });
  expect(planExistingPublication(skipped, createInput({ trigger: 'backfill', post: OLD_POST }))).toMatchObject({
    fields: { status: 'waiting', track: 'backfill', revision: 1 },
  });
});
