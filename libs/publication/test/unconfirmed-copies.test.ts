import { HOUR, MINUTE } from '@tgmirror/base';
import { expect, test } from 'vitest';
import {
  applyPostLookup,
  applyReadBack,
  applyVerification,
  decideNextAction,
  EMPTY_DESIRED_STATE,
  EMPTY_REMOTE_STATE,
  planLinks,
  VERIFICATION_DELAY_MS,
} from '../src/index.ts';
import {
  CREATE,
  createAttempt,
  createContext,
  createDesiredState,
  createFinishAction,
  createPart,
  createPublication,
  createRemotePost,
  createRemoteState,
  createSentPart,
  createState,
  DRAFT,
  EDIT,
  HOLD,
  NOW,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const RETRACTION = createContext({ capabilities: HOLD, task: { intent: 'retract' } });
const CONTINUE = { kind: 'continue' };
const createParts = (ids, overrides) =>
  [...ids].map((id) => createSentPart({ copy: createRemotePost(id), stored: id, ...overrides }));

test.each([
  {
    name: 'a recent create',
    attempt: { endedAt: NOW - 40 * MINUTE },
    expected: { action: createFinishAction('waiting', 'retracting', { dueAt: NOW + 5 * MINUTE }) },
  },
  {
    name: 'an old create',
    attempt: { endedAt: NOW - HOUR },
    expected: { action: createFinishAction('held', 'unknown') },
  },
  {
    name: 'an ambiguous create',
    result: { kind: 'ambiguous', urls: ['a'] },
    expected: { action: createFinishAction('held', 'unknown') },
  },
  {
    name: 'a create that the operator has checked',
    attempt: { endedAt: NOW - HOUR, approved: true },
    expected: { action: CONTINUE, state: { attempt: null } },
  },
  {
    name: 'a later part',
    remoteState: createRemoteState(),
    expected: { action: CONTINUE, state: { attempt: null, remoteState: { unconfirmedCreates: [{ id: 'attempt' }] } } },
  },
  {
    name: 'an edit',
    attempt: { write: EDIT },
    remoteState: createRemoteState(),
    expected: { action: CONTINUE, state: { attempt: null } },
  },
])(
  'a retraction after the read-back of $name',
  ({ result = { kind: 'not-found' }, remoteState = EMPTY_REMOTE_STATE, expected, ...input }) => {
    const attempt = createAttempt(input.attempt);
    const action = { kind: 'read-back', attempt, startedAt: NOW };
    expect(applyReadBack(createState({ attempt, remoteState }), action, result, RETRACTION)).toMatchObject(expected);
  },
);

test('a retraction that has deleted the known parts opens the unconfirmed create again', () => {
  const attempt = createAttempt();
  const state = createState({ remoteState: { ...EMPTY_REMOTE_STATE, unconfirmedCreates: [attempt] } });
  expect(decideNextAction(state, () => EMPTY_DESIRED_STATE, RETRACTION)).toMatchObject({
    state: { attempt, remoteState: { unconfirmedCreates: undefined } },
    action: CONTINUE,
  });
});

const SECOND_PART = createAttempt({
  write: { ...CREATE, index: 1, fingerprint: 'b', draft: { ...DRAFT, part: createPart('b') } },
});
const createLinks = (...indexes) => ({ links: indexes.map((index) => ({ index, isSameText: true })) });
const INVALID = { kind: 'invalid' };

// Part 1 is recorded as the post `a`, and the text of each post is its id.
test.each([
  { ids: 'b', expected: createLinks(1) },
  { ids: 'ab', expected: createLinks(1) },
  { ids: 'abc', expected: createLinks(1, 2) },
  { ids: 'z', expected: { links: [{ index: 1, isSameText: false }] } },
  { ids: 'a', expected: INVALID },
  { ids: 'ba', expected: INVALID },
  { ids: 'bb', expected: INVALID },
  { ids: 'bcd', expected: INVALID },
  { ids: 'a', attempt: null, expected: createLinks() },
  { ids: 'bc', attempt: null, expected: createLinks(1, 2) },
])('planLinks of the posts $ids', ({ ids, attempt = SECOND_PART, expected }) => {
  const publication = createPublication({ attempt, remoteState: createRemoteState({ parts: createParts('a') }) });
  const posts = [...ids].map((id) => ({ remotePost: createRemotePost(id), text: `${id}.` }));
  expect(planLinks(publication, { posts, desiredParts: createDesiredState([...'abc']).parts })).toMatchObject(expected);
});

test.each([
  { name: 'no part is missing', missing: '', expected: { fields: { dueAt: 0 } } },
  {
    name: 'a part is unchecked',
    checked: 'a',
    missing: '',
    expected: { fields: { dueAt: NOW + VERIFICATION_DELAY_MS } },
  },
  {
    name: 'the last part is missing',
    missing: 'b',
    expected: { fields: { cause: 'dropped' }, remoteState: { parts: [{ stored: 'a' }] } },
  },
  {
    name: 'the first part is missing',
    missing: 'a',
    expected: { fields: { cause: 'deleted' }, remoteState: { parts: [{ stored: '' }, { stored: '' }] } },
  },
  {
    name: 'an attempt is open',
    missing: 'b',
    status: 'held',
    attempt: SECOND_PART,
    expected: { fields: { dueAt: 0 }, remoteState: { parts: [{}, {}] } },
  },
  { name: 'the publication is waiting', missing: 'b', status: 'waiting', expected: { kind: 'unchanged' } },
])('applyVerification when $name', ({ checked = 'ab', missing, status = 'published', attempt = null, expected }) => {
  const remoteState = createRemoteState({ parts: createParts('ab', { unverifiedSince: NOW }) });
  const result = { id: 1, checkedIds: [...checked], missingIds: [...missing] };
  expect(applyVerification(createPublication({ status, attempt, remoteState }), result)).toMatchObject(expected);
});

const THREAD = createRemoteState({ parts: createParts('abc'), complete: { fingerprint: 'a,b,c', parts: 3 } });
const MISSING = { kind: 'missing', index: 2 };

test.each([
  { lookup: { kind: 'found' }, expected: { action: { kind: 'prepare', step: { op: 'create', index: 3 } } } },
  { lookup: { kind: 'failed', failure: TRANSIENT_FAILURE }, expected: { action: { kind: 'probe-account' } } },
  { lookup: MISSING, expected: { action: createFinishAction('failed', 'deleted') } },
  {
    lookup: MISSING,
    intent: 'replace',
    expected: {
      action: CONTINUE,
      state: { remoteState: { parts: [{ stored: 'a' }, { stored: 'b' }, { stored: '' }] } },
    },
  },
])(
  'lengthening a thread looks up its first and last part: $lookup.kind',
  ({ lookup, intent = 'publish', expected }) => {
    const context = createContext({ task: { intent, remoteState: THREAD } });
    const { state, action } = decideNextAction(
      createState({ remoteState: THREAD }),
      () => createDesiredState([...'abcd']),
      context,
    );
    expect(action).toMatchObject({ kind: 'look-up-posts', posts: [{ index: 0 }, { index: 2 }] });
    expect(applyPostLookup(state, action, lookup, context)).toMatchObject(expected);
  },
);
