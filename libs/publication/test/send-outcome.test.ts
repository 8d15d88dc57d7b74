import { SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { applyOutcome, applyOwnerLookup } from '../src/index.ts';
import {
  CREATE,
  createAttempt,
  createContext,
  createFinishAction,
  createRejection,
  createRemoteState,
  createSentPart,
  createState,
  DELETE,
  DRAFT,
  EDIT,
  HOLD,
  NOW,
  RECONCILE_MS,
  REMOTE_POST,
  REPLAY,
  RESEND,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const SUCCESS = { kind: 'done', value: { remotePost: REMOTE_POST } };
const UNKNOWN = { kind: 'unknown', reason: 'Timed out' };
const PUBLISHED = { remoteState: createRemoteState() };
const CONTINUE = { kind: 'continue' };

function applySendOutcome({ write = CREATE, previous: overrides, state, outcome, capabilities = RESEND }) {
  const previous = createAttempt({ write, ...overrides });
  const attempt = { ...previous, sends: previous.sends + 1, endedAt: null, approved: undefined };
  const action = { kind: 'send', attempt, previous };
  return applyOutcome(createState({ attempt, ...state }), action, outcome, createContext({ capabilities }));
}

test.each([
  {
    name: 'a created post is recorded',
    state: { failureCount: 3 },
    outcome: SUCCESS,
    expected: {
      action: CONTINUE,
      state: {
        attempt: null,
        failureCount: 0,
        remoteState: { postedAt: NOW, parts: [{ copy: REMOTE_POST, stored: 'new' }] },
      },
      records: { confirmedWrite: { copy: REMOTE_POST }, pendingWrite: undefined },
    },
  },
  {
    name: 'an edit that readers may not see leaves the content unknown',
    write: EDIT,
    state: PUBLISHED,
    outcome: { kind: 'done', value: { remotePost: REMOTE_POST, unconfirmed: true } },
    expected: { state: { remoteState: { parts: [{ stored: '' }] } } },
  },
  {
    name: 'a delete removes the part and rotates the key',
    write: DELETE,
    state: PUBLISHED,
    outcome: SUCCESS,
    expected: { state: { remoteState: { parts: [], generation: 1 } } },
  },
  {
    name: 'a delete for re-creation keeps the index',
    write: { ...DELETE, recreate: true },
    state: PUBLISHED,
    outcome: SUCCESS,
    expected: { state: { remoteState: { parts: [{ gone: true }] } } },
  },
  {
    name: 'an occupied key needs an owner lookup',
    outcome: { kind: 'done', value: { remotePost: REMOTE_POST, occupied: 'same-content' } },
    expected: { action: { kind: 'look-up-owner' }, state: { attempt: { sends: 1 } } },
  },
  {
    name: 'an unknown create stays open for recovery',
    outcome: UNKNOWN,
    expected: { action: CONTINUE, state: { attempt: { sends: 1, endedAt: NOW } } },
  },
  {
    name: 'an unknown idempotent write stays open and probes the account',
    capabilities: REPLAY,
    outcome: UNKNOWN,
    expected: { action: { kind: 'probe-account' }, state: { attempt: { endedAt: NOW } } },
  },
  {
    name: 'an unsent request closes the attempt and keeps the key',
    outcome: TRANSIENT_FAILURE,
    expected: { action: { kind: 'probe-account' }, state: { attempt: null, remoteState: { generation: 0 } } },
  },
  {
    name: 'a rejected create fails and rotates the key',
    outcome: createRejection(),
    expected: {
      action: createFinishAction('failed', 'rejected'),
      state: { attempt: null, remoteState: { generation: 1 } },
    },
  },
  {
    name: 'a rejected edit is outdated',
    write: EDIT,
    outcome: createRejection(),
    expected: { action: createFinishAction('outdated', 'edit-rejected') },
  },
  {
    name: 'a rejected delete fails',
    write: DELETE,
    outcome: createRejection(),
    expected: { action: createFinishAction('failed', 'delete-rejected') },
  },
  {
    name: 'an edit of a deleted post fails',
    write: EDIT,
    outcome: createRejection('gone'),
    expected: { action: createFinishAction('failed', 'deleted') },
  },
  {
    name: 'a create whose earlier post was deleted fails',
    outcome: createRejection('gone'),
    expected: { action: createFinishAction('failed', 'deleted-unconfirmed') },
  },
  {
    name: 'a post that is not editable loses its edit window',
    write: EDIT,
    state: { remoteState: createRemoteState({ parts: [createSentPart({ editableUntil: NOW + 1 })] }) },
    outcome: createRejection('not-editable'),
    capabilities: REPLAY,
    expected: { action: CONTINUE, state: { attempt: null, remoteState: { parts: [{ editableUntil: undefined }] } } },
  },
  {
    name: 'stale uploads are discarded and retried',
    write: EDIT,
    state: { remoteState: createRemoteState({ parts: [createSentPart({ uploads: {} })] }) },
    outcome: createRejection('stale-media'),
    expected: {
      action: createFinishAction('waiting', 'backoff'),
      state: { remoteState: { parts: [{ uploads: undefined }] } },
    },
  },
  {
    name: 'a missing parent is retried',
    outcome: createRejection('parent-missing'),
    expected: { action: createFinishAction('waiting', 'backoff') },
  },
  {
    name: 'a reply loses its missing parent after three retries',
    write: { ...CREATE, draft: { ...DRAFT, thread: { root: REMOTE_POST, parent: REMOTE_POST } } },
    state: { failureCount: 3 },
    outcome: createRejection('parent-missing'),
    expected: { action: CONTINUE, state: { remoteState: { thread: null } } },
  },
  {
    name: 'a later part fails without its parent after three retries',
    write: { ...CREATE, index: 1 },
    state: { failureCount: 3 },
    outcome: createRejection('parent-missing'),
    expected: { action: createFinishAction('failed', 'rejected') },
  },
])('first send: $name', ({ expected, ...input }) => {
  expect(applySendOutcome({ ...input, previous: { sends: 0, endedAt: null } })).toMatchObject(expected);
});

const DEADLINE = NOW - SECOND + RECONCILE_MS;

test.each([
  {
    name: 'a confirmed replay records the earlier send as pending',
    capabilities: REPLAY,
    outcome: SUCCESS,
    expected: { action: CONTINUE, records: { pendingWrite: { dueAt: DEADLINE } } },
  },
  {
    name: 'a confirmed create needs an owner lookup',
    outcome: SUCCESS,
    expected: { action: { kind: 'look-up-owner' } },
  },
  {
    name: 'an unsent request leaves the earlier send open',
    outcome: TRANSIENT_FAILURE,
    expected: { action: { kind: 'probe-account' }, state: { attempt: createAttempt() } },
  },
  {
    name: 'a rejected create is read back',
    capabilities: HOLD,
    outcome: createRejection('duplicate'),
    expected: { action: { kind: 'read-back', rejection: { cause: 'duplicate' } }, state: { attempt: createAttempt() } },
  },
  {
    name: 'an approved create whose first post was deleted gets a new key',
    previous: { approved: true },
    outcome: createRejection('gone'),
    expected: { action: CONTINUE, state: { attempt: null, remoteState: { generation: 1 } } },
  },
  {
    name: 'a rejected edit waits for the earlier send, with unknown content',
    write: EDIT,
    state: PUBLISHED,
    outcome: createRejection(),
    expected: {
      action: createFinishAction('waiting', 'reconciling', { dueAt: DEADLINE }),
      state: { remoteState: { parts: [{ stored: '' }] } },
    },
  },
  {
    name: 'a rejected edit is final after the deadline',
    write: EDIT,
    previous: { endedAt: NOW - RECONCILE_MS },
    outcome: createRejection(),
    expected: { action: createFinishAction('outdated', 'edit-rejected') },
  },
])('resend: $name', ({ expected, ...input }) => {
  expect(applySendOutcome(input)).toMatchObject(expected);
});

test.each([
  { ownerId: undefined, occupied: 'same-content', expected: { parts: [{ stored: 'new' }] } },
  { ownerId: 1, occupied: 'other-content', expected: { parts: [{ stored: '' }] } },
  { ownerId: 2, occupied: 'same-content', expected: { parts: [], keyShift: 1, generation: 1 } },
])('applyOwnerLookup with owner $ownerId and $occupied', ({ ownerId, occupied, expected }) => {
  const attempt = createAttempt();
  const action = { kind: 'look-up-owner', attempt, result: { remotePost: REMOTE_POST, occupied }, unconfirmedAt: null };
  expect(applyOwnerLookup(createState({ attempt }), action, ownerId, createContext())).toMatchObject({
    action: CONTINUE,
    state: { attempt: null, remoteState: expected },
  });
});
