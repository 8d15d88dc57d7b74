import { describe, expect, test } from 'vitest';
import {
  applyCommand,
  applyEvent,
  COMMAND_NAMES,
  deferUntilProbed,
  getAvailableCommands,
  getRecommendedCommands,
} from '../src/index.ts';
import {
  createAttempt,
  createDesiredState,
  createPublication,
  createRemotePost,
  createRemoteState,
  HOLD,
  NOW,
} from './fixtures.ts';

const remoteState = createRemoteState();
const attempt = createAttempt();

const PUBLICATIONS = {
  queued: {},
  'waiting with an open attempt': { cause: 'reconciling', attempt },
  'waiting for budget': { cause: 'budget', dueAt: NOW + 1 },
  'waiting for a correction': {
    cause: 'edited',
    remoteState: { ...remoteState, pendingEdit: { since: NOW, dueAt: NOW } },
  },
  published: { status: 'published', cause: null, remoteState },
  'published without a file': {
    status: 'published',
    cause: null,
    remoteState: { ...remoteState, unavailable: { f: '' } },
  },
  outdated: { status: 'outdated', cause: 'edit-rejected', remoteState },
  'held as unknown': { status: 'held', cause: 'unknown', attempt },
  'held after a restore': { status: 'held', cause: 'restored', attempt },
  'held as stale': { status: 'held', cause: 'max-age', waitingSince: 1 },
  'held after retries': { status: 'held', cause: 'tries', remoteState },
  'held retraction': { status: 'held', cause: 'unknown', intent: 'retract', attempt },
  failed: { status: 'failed', cause: 'rejected' },
  'failed in part': { status: 'failed', cause: 'rejected', remoteState },
  'failed retraction': { status: 'failed', cause: 'delete-rejected', intent: 'retract', remoteState },
  skipped: { status: 'skipped', cause: 'hashtag' },
  retracted: { status: 'retracted', cause: null, intent: 'retract' },
};

const getPublication = (state) => createPublication(PUBLICATIONS[state]);
const LINKED_POST = createRemotePost('linked');
const toCommand = (name, remotePosts = [LINKED_POST]) => ({
  name,
  posts: remotePosts.map((remotePost) => ({ remotePost, text: 'text' })),
  desiredParts: createDesiredState(['first', 'second']).parts,
  capabilities: HOLD,
});
const RESOLVE = ['resend', 'drop', 'link'];

describe.each([
  { state: 'queued', available: ['retract', 'skip'], recommended: [] },
  { state: 'waiting with an open attempt', available: ['retract'], recommended: [] },
  { state: 'waiting for a correction', available: ['replace', 'retract'], recommended: ['replace'] },
  { state: 'published', available: ['retract'], recommended: [] },
  { state: 'published without a file', available: ['retry', 'retract'], recommended: ['retry'] },
  { state: 'outdated', available: ['replace', 'retract'], recommended: ['replace'] },
  { state: 'held as unknown', available: ['retract', ...RESOLVE], recommended: ['link', 'resend', 'drop'] },
  { state: 'held after a restore', available: ['retract', ...RESOLVE], recommended: ['link', 'resend', 'drop'] },
  {
    state: 'held as stale',
    available: ['retry', 'retract', 'release', 'discard', ...RESOLVE],
    recommended: ['retry', 'drop', 'release'],
  },
  { state: 'held after retries', available: ['retry', 'retract', ...RESOLVE], recommended: ['retry', 'drop'] },
  { state: 'failed', available: ['retry', 'retract'], recommended: ['retry', 'retract'] },
  { state: 'failed in part', available: ['retry', 'replace', 'retract'], recommended: ['retry', 'replace', 'retract'] },
  { state: 'failed retraction', available: ['retry', 'retract'], recommended: ['retry'] },
  { state: 'skipped', available: ['retract'], recommended: [] },
  { state: 'retracted', available: [], recommended: [] },
])('a publication that is $state', ({ state, available, recommended }) => {
  test('has the expected available and recommended commands', () => {
    expect(getAvailableCommands(getPublication(state))).toEqual(available);
    expect(getRecommendedCommands(getPublication(state))).toEqual(recommended);
  });

  test('is changed by exactly the available commands', () => {
    const isApplied = (name) => applyCommand(getPublication(state), toCommand(name), NOW).kind === 'update';
    expect(COMMAND_NAMES.filter(isApplied)).toEqual(available);
  });
});

const REQUEUED = {
  status: 'waiting',
  cause: 'requeued',
  dueAt: NOW,
  failureCount: 0,
  track: 'upkeep',
  waitingSince: null,
};
const RETRACTING = { status: 'waiting', cause: 'retracting' };
const SKIPPED = { status: 'skipped', cause: 'operator' };

test.each([
  { command: 'retry', state: 'failed', expected: { fields: REQUEUED } },
  { command: 'retry', state: 'held after retries', expected: { fields: REQUEUED } },
  {
    command: 'retry',
    state: 'published without a file',
    expected: { fields: REQUEUED, remoteState: { unavailable: undefined } },
  },
  {
    command: 'replace',
    state: 'outdated',
    expected: { fields: { ...REQUEUED, cause: 'replacing', intent: 'replace' } },
  },
  {
    command: 'retract',
    state: 'queued',
    expected: { fields: { status: 'retracted', cause: null, intent: 'retract' } },
  },
  {
    command: 'retract',
    state: 'published',
    expected: { fields: { ...RETRACTING, intent: 'retract', track: 'upkeep' } },
  },
  { command: 'retract', state: 'held as unknown', expected: { fields: { ...RETRACTING, intent: 'retract' } } },
  {
    command: 'release',
    state: 'held as stale',
    expected: { fields: { ...REQUEUED, track: 'live', waitingSince: NOW } },
  },
  { command: 'discard', state: 'held as stale', expected: { fields: SKIPPED } },
  { command: 'skip', state: 'queued', expected: { fields: SKIPPED } },
  {
    command: 'resend',
    state: 'held as unknown',
    expected: { fields: REQUEUED, attempt: { ...attempt, approved: true } },
  },
  { command: 'resend', state: 'held as stale', expected: { fields: REQUEUED, attempt: undefined } },
  { command: 'drop', state: 'held as unknown', expected: { fields: SKIPPED, attempt: null } },
  { command: 'drop', state: 'held after retries', expected: { fields: { status: 'outdated', cause: 'abandoned' } } },
  { command: 'drop', state: 'held retraction', expected: { fields: RETRACTING, attempt: null } },
  {
    command: 'link',
    state: 'held as unknown',
    expected: { fields: REQUEUED, attempt: null, remoteState: { parts: [{ copy: LINKED_POST, stored: 'new' }] } },
  },
  {
    command: 'link',
    state: 'held after a restore',
    expected: { fields: REQUEUED, attempt: null, remoteState: { parts: [{ stored: 'new' }] } },
  },
])('$command on a publication that is $state', ({ command, state, expected }) => {
  expect(applyCommand(getPublication(state), toCommand(command), NOW)).toMatchObject(expected);
});

test.each([
  { state: 'held as unknown', fields: REQUEUED },
  { state: 'held retraction', fields: RETRACTING },
])('link with several posts records them as consecutive parts of a publication that is $state', ({ state, fields }) => {
  const remotePosts = [createRemotePost('a'), createRemotePost('b')];
  expect(applyCommand(getPublication(state), toCommand('link', remotePosts), NOW)).toMatchObject({
    fields,
    remoteState: { parts: remotePosts.map((copy) => ({ copy })) },
  });
});

const RESTORED = { fields: { status: 'held', cause: 'restored' } };
const UNCHANGED = { kind: 'unchanged' };

test.each([
  { event: 'database-restored', state: 'queued', expected: RESTORED },
  { event: 'database-restored', state: 'held as stale', expected: RESTORED },
  { event: 'database-restored', state: 'failed', expected: RESTORED },
  { event: 'database-restored', state: 'published', expected: UNCHANGED },
  { event: 'database-restored', state: 'outdated', expected: UNCHANGED },
  { event: 'database-restored', state: 'skipped', expected: UNCHANGED },
  { event: 'source-deleted', state: 'queued', expected: { fields: { status: 'retracted', intent: 'retract' } } },
  { event: 'source-deleted', state: 'published', expected: { fields: { ...RETRACTING, intent: 'retract' } } },
  { event: 'source-deleted', state: 'retracted', expected: UNCHANGED },
  { event: 'source-missing', state: 'queued', expected: { fields: { status: 'held', cause: 'possibly-deleted' } } },
  { event: 'source-missing', state: 'waiting with an open attempt', expected: UNCHANGED },
  { event: 'source-missing', state: 'published', expected: UNCHANGED },
  { event: 'source-kept', state: 'held as stale', expected: UNCHANGED },
  { event: 'budget-changed', state: 'waiting for budget', expected: { fields: { cause: 'requeued', dueAt: NOW } } },
  { event: 'budget-changed', state: 'queued', expected: UNCHANGED },
  { event: 'late-write-applied', state: 'published', expected: { fields: REQUEUED } },
])('event $event on a publication that is $state', ({ event, state, expected }) => {
  expect(applyEvent(getPublication(state), event, NOW)).toMatchObject(expected);
});

test('a possibly deleted publication cannot be retried, and returns to its queue if the source is kept', () => {
  const held = createPublication({ status: 'held', cause: 'possibly-deleted', track: 'live', waitingSince: 1 });
  expect(getAvailableCommands(held)).not.toContain('retry');
  expect(applyEvent(held, 'source-kept', NOW).fields).toMatchObject({
    status: 'waiting',
    dueAt: NOW,
    waitingSince: NOW,
  });
});

test('only a waiting publication is deferred for a probe', () => {
  expect(deferUntilProbed(getPublication('queued'), NOW).fields).toMatchObject({ cause: 'probe-pending', dueAt: NOW });
  expect(deferUntilProbed(getPublication('published'), NOW)).toEqual(UNCHANGED);
});
