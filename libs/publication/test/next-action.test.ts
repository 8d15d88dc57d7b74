import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import {
  applyInternalError,
  applyIsolatedFailure,
  applyPreparation,
  decideNextAction,
  getUploadDelay,
} from '../src/index.ts';
import {
  createAttempt,
  createContext,
  createDesiredState,
  createFinishAction,
  createPart,
  createRemotePost,
  createRemoteState,
  createSentPart,
  createState,
  NOW,
  REMOTE_POST,
  REPLAY,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const PUBLISHED = { remoteState: createRemoteState() };
const STALE = { waitingSince: NOW - DAY - 1 };
const PAID = { dailyBudget: 1, getCost: () => 0.4 };
const createSpending = (dollars) => ({ day: Math.floor(NOW / DAY), dollars, correctionDollars: 0 });
const TOMORROW = NOW + 12 * HOUR;
const TWO_PHOTO_PARTS = {
  parts: ['one', 'two'].map((key) => ({ fingerprint: key, part: createPart(key, [key]) })),
};

test.each([
  { name: 'reads back an open attempt first', state: { attempt: createAttempt() }, expected: { kind: 'read-back' } },
  {
    name: 'prepares a create with the files of later parts',
    desired: createDesiredState([], TWO_PHOTO_PARTS),
    expected: { kind: 'prepare', step: { op: 'create' }, media: [{ file: { key: 'one' } }, { file: { key: 'two' } }] },
  },
  {
    name: 'prepares an edit with the existing uploads',
    state: { remoteState: createRemoteState({ parts: [createSentPart({ uploads: { one: { id: 'upload' } } })] }) },
    expected: { kind: 'prepare', step: { op: 'edit' }, reusableUploads: { one: { id: 'upload' } } },
  },
  {
    name: 'requires that a post exists before an edit deletes it',
    state: PUBLISHED,
    context: { capabilities: REPLAY, task: PUBLISHED },
    expected: { kind: 'look-up-posts', posts: [{ remotePost: REMOTE_POST }], next: { step: { op: 'delete' } } },
  },
  {
    name: 'does not require the post for a replace command',
    state: PUBLISHED,
    context: { capabilities: REPLAY, task: { ...PUBLISHED, intent: 'replace' } },
    expected: { kind: 'prepare' },
  },
  {
    name: 'holds a stale post that an upload limit deferred',
    context: { task: { ...STALE, track: 'upkeep' } },
    expected: createFinishAction('held', 'max-age'),
  },
  { name: 'holds a stale live post', context: { task: STALE }, expected: createFinishAction('held', 'max-age') },
  {
    name: 'continues a stale post that has started',
    state: PUBLISHED,
    context: { task: STALE },
    expected: { kind: 'prepare' },
  },
  {
    name: 'finishes with the status that rendering returned',
    desired: { status: 'skipped', cause: 'empty' },
    expected: createFinishAction('skipped', 'empty'),
  },
  {
    name: 'confirms a published post',
    state: PUBLISHED,
    desired: createDesiredState(['old']),
    expected: createFinishAction('published', null, { intent: 'publish', track: 'live' }),
  },
  {
    name: 'resets the replace intent when the status leaves waiting',
    state: PUBLISHED,
    desired: createDesiredState(['old']),
    context: { task: { intent: 'replace' } },
    expected: createFinishAction('published', null, { intent: 'publish' }),
  },
  {
    name: 'confirms a retraction',
    desired: createDesiredState([]),
    context: { task: { intent: 'retract', retraction: 'Deleted.' } },
    expected: createFinishAction('retracted', null, { intent: 'retract', reason: 'Deleted.' }),
  },
  {
    name: 'skips a post with no parts left',
    desired: createDesiredState([]),
    expected: createFinishAction('skipped', 'empty'),
  },
  {
    name: 'reports an edit that is too late',
    state: { remoteState: createRemoteState({ postedAt: NOW - DAY }) },
    context: { capabilities: REPLAY },
    expected: createFinishAction('outdated', 'edit-too-late'),
  },
  {
    name: 'defers a reply until its deferred parent is due',
    context: { task: { parentDueAt: NOW + HOUR } },
    expected: createFinishAction('waiting', 'upload-limit', { dueAt: NOW + HOUR, track: 'upkeep' }),
  },
  {
    name: "waits for the next day's budget, and keeps the replace intent",
    context: { ...PAID, spending: createSpending(0.8), task: { intent: 'replace' } },
    expected: createFinishAction('waiting', 'budget', { dueAt: TOMORROW, intent: 'replace' }),
  },
  {
    name: 'spends the last of the budget',
    context: { ...PAID, spending: createSpending(0.6) },
    expected: { kind: 'prepare' },
  },
  {
    name: 'limits a backfill to half of the budget',
    context: { ...PAID, spending: createSpending(0.2), task: { track: 'backfill' } },
    expected: createFinishAction('waiting', 'budget'),
  },
  {
    name: 'fails a thread that exceeds the whole budget',
    desired: createDesiredState(['a', 'b', 'c']),
    context: PAID,
    expected: createFinishAction('failed', 'budget'),
  },
])('decideNextAction $name', ({ state, desired = createDesiredState(), context, expected }) => {
  expect(decideNextAction(createState(state), () => desired, createContext(context)).action).toMatchObject(expected);
});

const [DESIRED_PART] = createDesiredState().parts;
const CREATE_STEP = { op: 'create', index: 0, desired: DESIRED_PART };
const DELETE_STEP = { op: 'delete', index: 0, sent: createSentPart() };
const READY = { kind: 'ready', inputs: { uploads: [], remoteAccountId: 'account', nextTimestamp: () => NOW } };
const PARENT = { root: createRemotePost('parent'), parent: createRemotePost('parent') };
const toMediaFailure = (failure) => ({
  kind: 'media-failed',
  fileKey: 'photo',
  failure: { reason: 'Failed', ...failure },
});
const toSendAction = (write) => ({
  kind: 'send',
  attempt: { id: 'new-attempt', sends: 1, write },
  previous: { sends: 0 },
});
const OMITTED = {
  action: { kind: 'continue' },
  state: { failureCount: 0, remoteState: { unavailable: { photo: 'Failed' } } },
};

test.each([
  {
    name: 'sends a create as a reply, without storing the attempt yet',
    task: { replyTo: PARENT },
    expected: {
      state: { attempt: null },
      action: toSendAction({ op: 'create', draft: { thread: PARENT, createdAt: NOW } }),
    },
  },
  {
    name: 'sends a later part below the previous one, with a shifted key and a backdate',
    state: { remoteState: createRemoteState({ keyShift: 1 }) },
    step: { ...CREATE_STEP, index: 1 },
    task: { backdate: 500 },
    expected: {
      action: toSendAction({ draft: { thread: { parent: REMOTE_POST }, slot: { part: 1025 }, createdAt: 501 } }),
    },
  },
  {
    name: 'sends an edit with the original creation time',
    state: PUBLISHED,
    step: { ...CREATE_STEP, op: 'edit', sent: createSentPart() },
    expected: { action: toSendAction({ op: 'edit', previous: REMOTE_POST, draft: { createdAt: 1 } }) },
  },
  { name: 'sends a delete', step: DELETE_STEP, expected: { action: toSendAction({ op: 'delete', recreate: false }) } },
  {
    name: 'records a replacement before its delete',
    step: { ...DELETE_STEP, desired: DESIRED_PART },
    expected: {
      state: { remoteState: { replacement: { index: 0, copy: REMOTE_POST } } },
      action: { kind: 'prepare-replacement', create: { fingerprint: 'new' }, attempt: { write: { recreate: true } } },
    },
  },
  { name: 'omits an unavailable file', preparation: toMediaFailure({ kind: 'unavailable' }), expected: OMITTED },
  {
    name: 'retries a failed download',
    preparation: toMediaFailure({ kind: 'later', outage: false }),
    expected: { action: createFinishAction('waiting', 'backoff', { failureCount: 1 }) },
  },
  {
    name: 'omits a file at its tenth failure',
    state: { failureCount: 9 },
    preparation: toMediaFailure({ kind: 'later', outage: false }),
    expected: OMITTED,
  },
  {
    name: 'waits during a Telegram outage without counting a failure',
    preparation: toMediaFailure({ kind: 'later', outage: true }),
    expected: { action: createFinishAction('waiting', 'media-pending', { failureCount: 0, dueAt: NOW + SECOND }) },
  },
  {
    name: 'keeps a backfill in order at the upload limit',
    task: { track: 'backfill' },
    preparation: toMediaFailure({ kind: 'delayed', until: NOW + HOUR }),
    expected: { action: createFinishAction('waiting', 'upload-limit', { track: 'backfill', dueAt: NOW + HOUR }) },
  },
  {
    name: 'probes the account after a failed upload',
    preparation: toMediaFailure({ kind: 'failed', failure: TRANSIENT_FAILURE }),
    expected: { action: { kind: 'probe-account', fileKey: 'photo' } },
  },
])('applyPreparation $name', ({ state, step = CREATE_STEP, preparation = READY, task, expected }) => {
  expect(applyPreparation(createState(state), step, preparation, createContext({ task }))).toMatchObject(expected);
});

test.each([
  {
    name: 'backs off',
    failureCount: 2,
    expected: { action: createFinishAction('waiting', 'backoff', { failureCount: 3, dueAt: NOW + 3 * SECOND }) },
  },
  { name: 'holds at the tenth failure', failureCount: 9, expected: { action: createFinishAction('held', 'tries') } },
  { name: 'omits a file at its tenth failure', failureCount: 9, fileKey: 'photo', expected: OMITTED },
  {
    name: 'postpones a late write',
    task: { lateWrite: { id: 7 } },
    expected: { action: { kind: 'stop' }, records: { lateWriteUpdate: { id: 7, dueAt: NOW + MINUTE } } },
  },
])('applyIsolatedFailure $name', ({ failureCount = 0, fileKey, task, expected }) => {
  const action = { kind: 'probe-account', failure: { kind: 'not-sent', reason: 'Failed' }, fileKey };
  expect(applyIsolatedFailure(createState({ failureCount }), action, createContext({ task }))).toMatchObject(expected);
});

test('applyInternalError backs off, and leaves an attempt in flight open', () => {
  const state = createState({ attempt: createAttempt({ endedAt: null }) });
  expect(applyInternalError(state, 'a bug', createContext())).toMatchObject({
    state: { attempt: { endedAt: NOW } },
    action: createFinishAction('waiting', 'backoff', { failureCount: 1 }),
  });
});

test.each([
  { track: 'live', remaining: 1, inFlightCount: 0, until: undefined },
  { track: 'live', remaining: 0, inFlightCount: 0, until: TOMORROW },
  { track: 'backfill', remaining: 51, inFlightCount: 0, until: undefined },
  { track: 'backfill', remaining: 51, inFlightCount: 1, until: TOMORROW },
])('getUploadDelay for $track with $remaining of 100 remaining and $inFlightCount in flight', (row) => {
  expect(getUploadDelay({ limit: 100, remaining: row.remaining, resetAt: TOMORROW }, row)?.until).toBe(row.until);
});
