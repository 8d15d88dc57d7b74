import { expect, test } from 'vitest';
import {
  applyOutcome,
  applyReadBack,
  applyReplacementPreparation,
  applyReplacementRelease,
  decideNextAction,
  startTask,
} from '../src/index.ts';
import {
  createAttempt,
  createContext,
  createDesiredState,
  createFinishAction,
  createRejection,
  createRemoteState,
  createSentPart,
  createState,
  DELETE,
  DRAFT,
  NOW,
  RECONCILE_MS,
  REMOTE_POST,
  REPLAY,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const BACKUP = { record: 'previous version' };
const STARTED = { index: 0, copy: REMOTE_POST };
const PREPARED = { ...STARTED, backup: BACKUP, create: { fingerprint: 'new', draft: DRAFT } };
const ROLLED_BACK = { ...PREPARED, rejection: { reason: 'Rejected', revision: 1 } };
const RESTORING = { create: { fingerprint: 'old', draft: { backup: BACKUP } }, rejection: { revision: 1 } };
const DELETED = { gone: true };
const CONTINUE = { kind: 'continue' };

const createReplayContext = (task) => createContext({ capabilities: REPLAY, task });

function createReplacementState(replacement, part = {}, overrides = {}) {
  return createState({ remoteState: createRemoteState({ parts: [createSentPart(part)], replacement }), ...overrides });
}

test.each([
  {
    name: 'sends the delete with a stored backup',
    outcome: { kind: 'done', value: BACKUP },
    expected: {
      state: { remoteState: { replacement: { ...PREPARED, create: { draft: { replacedVersion: BACKUP } } } } },
      action: { kind: 'send', attempt: { write: DELETE } },
    },
  },
  {
    name: 'probes the account after a failure',
    outcome: TRANSIENT_FAILURE,
    expected: { action: { kind: 'probe-account' } },
  },
  {
    name: 'uploads again if the reused uploads are stale',
    part: { uploads: {} },
    outcome: createRejection('stale-media'),
    expected: { action: CONTINUE, state: { remoteState: { parts: [{ uploads: undefined }] } } },
  },
  {
    name: 'backs off if new uploads are stale',
    outcome: createRejection('stale-media'),
    expected: { action: createFinishAction('waiting', 'backoff') },
  },
])('applyReplacementPreparation $name', ({ part, outcome, expected }) => {
  const action = {
    remotePost: REMOTE_POST,
    create: PREPARED.create,
    attempt: createAttempt({ write: DELETE, sends: 0 }),
  };
  const state = createReplacementState(STARTED, part);
  expect(applyReplacementPreparation(state, action, outcome, createReplayContext())).toMatchObject(expected);
});

test.each([
  {
    name: 'creates a deleted part first',
    part: DELETED,
    expected: { kind: 'send', attempt: { write: { op: 'create' } } },
  },
  {
    name: 'creates a deleted part before it finishes with a status',
    part: DELETED,
    desired: { status: 'outdated' },
    expected: { kind: 'send' },
  },
  {
    name: 'does not create a retracted part',
    part: DELETED,
    desired: createDesiredState([]),
    expected: { kind: 'release-replacement' },
  },
  { name: 'releases after the create', part: { stored: 'new' }, expected: { kind: 'release-replacement' } },
  { name: 'releases after a rollback', replacement: ROLLED_BACK, expected: { kind: 'release-replacement' } },
  { name: 'prepares the same part again without a release', expected: { kind: 'prepare' } },
])('during a replacement, decideNextAction $name', (row) => {
  const { replacement = PREPARED, part, desired = createDesiredState() } = row;
  const { action } = decideNextAction(createReplacementState(replacement, part), () => desired, createReplayContext());
  expect(action).toMatchObject(row.expected);
});

test.each([
  { name: 'the new version restores the backup', replacement: PREPARED, expected: RESTORING },
  {
    name: 'the backup leaves an ordinary create',
    replacement: ROLLED_BACK,
    expected: expect.not.objectContaining({ create: expect.anything() }),
  },
])('a rejected create of $name', ({ replacement, expected }) => {
  const action = { kind: 'send', attempt: createAttempt(), previous: createAttempt({ sends: 0 }) };
  const state = createReplacementState(replacement, DELETED);
  expect(applyOutcome(state, action, createRejection(), createReplayContext())).toMatchObject({
    action: CONTINUE,
    state: { attempt: null, remoteState: { replacement: expected } },
  });
});

const ROLLED_BACK_STATE = { failureCount: 0, attempt: null, remoteState: { replacement: RESTORING } };

test.each([
  { failureCount: 4, attempt: createAttempt(), expected: { action: CONTINUE, state: { failureCount: 4 } } },
  { failureCount: 5, attempt: null, expected: { action: CONTINUE, state: ROLLED_BACK_STATE } },
  { failureCount: 5, attempt: createAttempt(), expected: { action: { kind: 'read-back', precedesRollback: true } } },
])(
  'startTask after $failureCount failed creates of a replacement: $expected.action.kind',
  ({ expected, ...overrides }) => {
    const state = createReplacementState(PREPARED, DELETED, overrides);
    expect(startTask(state, createReplayContext())).toMatchObject(expected);
  },
);

test.each([
  {
    result: { kind: 'not-found' },
    expected: { state: ROLLED_BACK_STATE, records: { pendingWrite: { dueAt: NOW + RECONCILE_MS } } },
  },
  {
    result: { kind: 'failed', failure: { kind: 'not-sent', reason: 'HTTP 500' } },
    expected: { state: ROLLED_BACK_STATE },
  },
  {
    result: { kind: 'found', remotePost: REMOTE_POST },
    expected: { state: { attempt: null, remoteState: { parts: [{ stored: 'new' }], replacement: PREPARED } } },
  },
])('a read-back before a rollback with result $result.kind', ({ result, expected }) => {
  const state = createReplacementState(PREPARED, DELETED, { failureCount: 5, attempt: createAttempt() });
  const { action } = startTask(state, createReplayContext());
  expect(applyReadBack(state, action, result, createReplayContext())).toMatchObject({ action: CONTINUE, ...expected });
});

test.each([
  { name: 'continues after a replacement', replacement: PREPARED, expected: CONTINUE },
  { name: 'reports a rollback', expected: createFinishAction('outdated', 'edit-rolled-back') },
  { name: 'continues with a newer revision', task: { revision: 2 }, expected: CONTINUE },
  { name: 'continues with a retraction', task: { intent: 'retract' }, expected: CONTINUE },
])('applyReplacementRelease $name', ({ replacement = ROLLED_BACK, task, expected }) => {
  const state = createReplacementState(replacement);
  expect(applyReplacementRelease(state, { kind: 'done' }, createReplayContext(task))).toMatchObject({
    action: expected,
    state: { remoteState: { replacement: undefined } },
  });
});

test('applyReplacementRelease keeps the replacement after a transient failure', () => {
  const state = createReplacementState(PREPARED);
  expect(applyReplacementRelease(state, TRANSIENT_FAILURE, createReplayContext())).toMatchObject({
    action: { kind: 'probe-account' },
    state,
  });
});
