import { DAY, HOUR, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import {
  abandonAttempt,
  applyReadBack,
  classifyMatches,
  classifyScanFailure,
  decideRecovery,
  listOpenWrites,
} from '../src/index.ts';
import {
  createAttempt,
  createContext,
  createFinishAction,
  createRejection,
  createRemotePost,
  createState,
  DELETE,
  EDIT,
  HOLD,
  NOW,
  RECONCILE_MS,
  REMOTE_POST,
  REPLAY,
  RESEND,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const SEND = { kind: 'send', attempt: { sends: 2, endedAt: null, approved: undefined } };
const READ_BACK = { kind: 'read-back', startedAt: NOW };
const HELD = createFinishAction('held', 'unknown');
const RETRACT = { intent: 'retract' };
const STALE = { waitingSince: NOW - 2 * DAY };
const PAST_DEADLINE = { endedAt: NOW - RECONCILE_MS };

test.each([
  { name: 'replays a create with a deterministic key', capabilities: REPLAY, expected: SEND },
  { name: 'replays an in-place edit', attempt: { write: EDIT }, expected: SEND },
  { name: 'replays a delete', capabilities: HOLD, attempt: { write: DELETE }, task: RETRACT, expected: SEND },
  { name: 'reads back a create', expected: READ_BACK },
  {
    name: 'reads back an edit that creates a new id',
    capabilities: HOLD,
    attempt: { write: EDIT },
    expected: READ_BACK,
  },
  { name: 'does not replay a retracted create', capabilities: REPLAY, task: RETRACT, expected: READ_BACK },
  { name: 'does not replay a stale create', capabilities: REPLAY, task: STALE, expected: READ_BACK },
  {
    name: 'waits while two sends can take effect',
    attempt: { abandoned: true, sends: 2 },
    expected: createFinishAction('waiting', 'reconciling', { dueAt: NOW - SECOND + RECONCILE_MS }),
  },
])('decideRecovery $name', ({ attempt: overrides, capabilities = RESEND, task, expected }) => {
  const attempt = createAttempt(overrides);
  const { action } = decideRecovery(createState({ attempt }), attempt, createContext({ capabilities, task }));
  expect(action).toMatchObject(expected);
});

const DISCARDED = { action: { kind: 'continue' }, state: { attempt: null, remoteState: { generation: 1 } } };

test.each([
  {
    name: 'records a found post',
    result: { kind: 'found', remotePost: REMOTE_POST },
    expected: {
      action: { kind: 'continue' },
      state: { attempt: null, remoteState: { parts: [{ copy: REMOTE_POST }] } },
    },
  },
  {
    name: 'holds an ambiguous match',
    result: { kind: 'ambiguous', urls: [REMOTE_POST.url] },
    expected: { action: HELD },
  },
  {
    name: 'holds an unverifiable post',
    result: { kind: 'unverifiable', reason: 'No paging' },
    expected: { action: HELD },
  },
  {
    name: 'probes the account after a failed scan',
    result: { kind: 'failed', failure: TRANSIENT_FAILURE },
    expected: { action: { kind: 'probe-account' } },
  },
  {
    name: 'doubles the wait before the deadline',
    attempt: { endedAt: NOW - 4 * SECOND },
    expected: { action: createFinishAction('waiting', 'reconciling', { dueAt: NOW + 4 * SECOND }) },
  },
  { name: 'resends an absent post', attempt: PAST_DEADLINE, expected: { action: SEND, state: { failureCount: 1 } } },
  {
    name: 'holds an absent post at the tenth failure',
    attempt: PAST_DEADLINE,
    failureCount: 9,
    expected: { action: createFinishAction('held', 'tries') },
  },
  {
    name: 'holds an absent post without a safe resend',
    attempt: PAST_DEADLINE,
    capabilities: HOLD,
    expected: { action: HELD },
  },
  {
    name: 'resends an absent post on approval',
    attempt: { ...PAST_DEADLINE, approved: true },
    capabilities: HOLD,
    expected: { action: SEND },
  },
  {
    name: 'discards an approved attempt of an earlier revision',
    attempt: { ...PAST_DEADLINE, approved: true },
    task: { revision: 2 },
    expected: DISCARDED,
  },
  { name: 'discards an absent retracted post', attempt: PAST_DEADLINE, task: RETRACT, expected: DISCARDED },
  { name: 'discards an absent stale post', attempt: PAST_DEADLINE, task: STALE, expected: DISCARDED },
  {
    name: 'accepts a rejection if the post is absent',
    rejection: createRejection(),
    expected: { action: createFinishAction('failed', 'rejected') },
  },
  {
    name: 'waits after a rejected replay while the earlier send may be in flight',
    capabilities: REPLAY,
    rejection: createRejection(),
    expected: { action: createFinishAction('waiting', 'reconciling') },
  },
  {
    name: 'holds a rejected resend, and revokes its approval',
    attempt: { approved: true },
    capabilities: HOLD,
    rejection: createRejection('duplicate'),
    expected: { action: HELD, state: { attempt: { approved: undefined } } },
  },
  {
    name: 'retries a resend whose uploads were stale',
    capabilities: HOLD,
    rejection: createRejection('stale-media'),
    expected: { action: createFinishAction('waiting', 'backoff'), state: { attempt: null } },
  },
])('applyReadBack $name', (row) => {
  const { result = { kind: 'not-found' }, failureCount = 0, capabilities = RESEND, task, rejection } = row;
  const attempt = createAttempt(row.attempt);
  const action = { kind: 'read-back', attempt, startedAt: NOW, rejection };
  const context = createContext({ capabilities, task });
  expect(applyReadBack(createState({ attempt, failureCount }), action, result, context)).toMatchObject(row.expected);
});

const createMatch = (id, overrides) => ({
  remotePost: createRemotePost(id),
  createdAt: NOW,
  matchedIndexes: [0],
  ...overrides,
});
const PARTIAL_MATCH = createMatch('a', { matchedIndexes: [], partiallyMatchedIndexes: [0] });

test.each([
  { name: 'one match', expected: 'found' },
  { name: 'no match', matches: [], expected: 'not-found' },
  { name: 'two matches', matches: [createMatch('a'), createMatch('b')], expected: 'ambiguous' },
  { name: "another publication's post", owners: { a: 2 }, expected: 'not-found' },
  { name: 'a recorded deterministic key', owners: { a: 1 }, capabilities: REPLAY, expected: 'found' },
  { name: 'its own late write', lateWriteOwners: { a: 1 }, expected: 'found' },
  { name: "another publication's late write", lateWriteOwners: { a: 2 }, expected: 'not-found' },
  {
    name: 'a match of a concurrent attempt too',
    matches: [createMatch('a', { matchedIndexes: [0, 1] })],
    expected: 'ambiguous',
  },
  {
    name: 'a match of an attempt that had not started',
    matches: [createMatch('a', { matchedIndexes: [0, 1], createdAt: NOW - HOUR })],
    expected: 'found',
  },
  { name: 'a partial match', matches: [PARTIAL_MATCH], expected: 'ambiguous' },
  { name: 'a partial match after approval', matches: [PARTIAL_MATCH], approved: true, expected: 'not-found' },
])('classifyMatches: $name is $expected', (row) => {
  const { matches = [createMatch('a')], owners = {}, lateWriteOwners = {}, capabilities = RESEND, approved } = row;
  const attempt = createAttempt({ approved });
  const openWrites = listOpenWrites(attempt, [createAttempt({ id: 'other' }), attempt]);
  const result = classifyMatches(matches, openWrites, { owners, lateWriteOwners }, createContext({ capabilities }));
  expect(result.kind).toBe(row.expected);
});

test.each([
  { failure: TRANSIENT_FAILURE, approved: undefined, expected: 'failed' },
  { failure: createRejection('unverifiable'), approved: undefined, expected: 'unverifiable' },
  { failure: createRejection('unverifiable'), approved: true, expected: 'not-found' },
])('classifyScanFailure: $failure.kind with approved=$approved is $expected', ({ failure, approved, expected }) => {
  expect(classifyScanFailure(createAttempt({ approved }), failure).kind).toBe(expected);
});

test('abandonAttempt ends only a send that is in flight', () => {
  expect(abandonAttempt(createAttempt({ endedAt: null }), NOW)).toMatchObject({ endedAt: NOW, abandoned: true });
  expect(abandonAttempt(createAttempt(), NOW)).toBeUndefined();
});
