import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { applyOutcome, decideNextAction, EDIT_DEBOUNCE_MS } from '../src/index.ts';
import { computeWording, normalizeWording } from '../src/wording.ts';
import {
  CREATE,
  createAttempt,
  createContext,
  createDesiredState,
  createFinishAction,
  createPost,
  createRejection,
  createRemotePost,
  createRemoteState,
  createSentPart,
  createState,
  EDIT,
  HOLD,
  NOW,
} from './fixtures.ts';

test.each([
  ['Storm , 15 dead', 'Storm: 15  dead.', true],
  ['a-b "c"', 'a — b «c»', true],
  ['Pages 10 - 15', 'Pages 10–15', true],
  ['1 000 000', '1000000', true],
  ['End.5 more', 'End. 5 more', true],
  ['你好，世界', '你好世界。', true],
  ['1.5', '15', false],
  ['1,5', '1.5', false],
  ['1 5', '15', false],
  ['10:30', '1030', false],
  ['-5 degrees', '5 degrees', false],
  ['Up .5', 'Up 5', false],
  ['5%', '5', false],
  ['$5', '5', false],
  ['۱٫۵', '۱۵', false],
  ['us', 'US', false],
  ['Yes 👍', 'Yes 👎', false],
])('normalizeWording: %s and %s are the same: %s', (first, second, expected) => {
  expect(normalizeWording(first) === normalizeWording(second)).toBe(expected);
});

const desiredState = createDesiredState(['new'], { renderCorrection: () => createDesiredState(['correction']).parts });
const wording = computeWording(createPost(), desiredState);
const OTHER_WORDING = { ...wording, text: 'other' };
const createParts = (...fingerprints) =>
  fingerprints.map((stored) => createSentPart({ stored, copy: createRemotePost(stored) }));
const DUE = { reason: 'No Premium', revision: 1, since: NOW - EDIT_DEBOUNCE_MS, dueAt: NOW };
const OLDER = { postedAt: NOW - HOUR };
const CORRECTED = { ...OLDER, parts: createParts('old', 'first'), correction: { offset: 1, original: OTHER_WORDING } };
const REPLACING = { kind: 'replacement', start: 0, end: 1 };
const toCreate = (fingerprint) => ({ kind: 'prepare', step: { op: 'create', desired: { fingerprint } } });
const toDelete = (index) => ({ kind: 'prepare', step: { op: 'delete', index } });

/** Returns the first transition that does I/O or ends the task. */
function runUntilAction({ remote, task, desired = desiredState, ...context }) {
  const complete = { fingerprint: 'old', parts: 1, wording: OTHER_WORDING };
  let state = createState({ remoteState: createRemoteState({ complete, pendingEdit: DUE, ...remote }) });
  for (;;) {
    const transition = decideNextAction(state, () => desired, createContext({ capabilities: HOLD, task, ...context }));
    if (transition.action.kind !== 'continue') return transition;
    ({ state } = transition);
  }
}

const OVER_BUDGET = { dailyBudget: 1, getCost: () => 1 };
const createSpending = (dollars, correctionDollars = 0) => ({ day: Math.floor(NOW / DAY), dollars, correctionDollars });

test.each([
  { name: 'a young post', expected: toCreate('new') },
  { name: 'an older post', remote: OLDER, expected: toCreate('correction') },
  { name: 'a young post with replies', task: { hasReplies: true }, expected: toCreate('correction') },
  {
    name: 'a young post whose file has become unavailable',
    remote: { unavailable: { photo: 'expired' } },
    desired: { ...desiredState, omissions: [{ what: 'photo', reason: 'expired' }] },
    expected: toCreate('correction'),
  },
  {
    name: 'a post of two days',
    remote: { postedAt: NOW - 2 * DAY },
    expected: createFinishAction('outdated', 'edit-rejected'),
  },
  {
    name: 'a corrected post of two days',
    remote: { ...CORRECTED, postedAt: NOW - 2 * DAY, pendingEdit: undefined },
    expected: createFinishAction('outdated', 'edit-too-late'),
  },
  {
    name: 'a new revision',
    task: { revision: 2 },
    expected: createFinishAction('waiting', 'edited', { dueAt: NOW + EDIT_DEBOUNCE_MS, track: 'upkeep' }),
  },
  {
    name: 'a new revision in a long series',
    task: { revision: 2 },
    remote: { pendingEdit: { ...DUE, since: NOW - 5 * MINUTE + SECOND } },
    expected: createFinishAction('waiting', 'edited', { dueAt: NOW + SECOND }),
  },
  {
    name: 'the same wording',
    remote: { complete: { fingerprint: 'old', parts: 1, wording } },
    expected: createFinishAction('outdated', 'edit-minor'),
  },
  {
    name: 'the same wording, in a thread that is partly edited',
    remote: { complete: { fingerprint: 'older', parts: 1, wording } },
    expected: toCreate('new'),
  },
  {
    name: 'a version without a stored wording',
    remote: { complete: { fingerprint: 'old', parts: 1 } },
    expected: toCreate('new'),
  },
  {
    name: 'a complete successor',
    remote: { parts: createParts('old', 'new'), supersession: REPLACING },
    expected: toDelete(0),
  },
  {
    name: 'an outdated successor',
    remote: { parts: createParts('old', 'other'), supersession: REPLACING },
    expected: toDelete(1),
  },
  {
    name: 'a rejected replacement',
    remote: {
      supersession: REPLACING,
      pendingEdit: { ...DUE, createRejection: { kind: 'replacement', reason: 'No' } },
    },
    expected: toCreate('correction'),
  },
  {
    name: 'a rejected correction',
    remote: { pendingEdit: { ...DUE, createRejection: { kind: 'correction', reason: 'No' } } },
    expected: createFinishAction('outdated', 'edit-rejected'),
  },
  { name: 'an outdated correction', remote: CORRECTED, expected: toCreate('correction') },
  {
    name: 'a reverted edit',
    remote: { ...CORRECTED, correction: { offset: 1, original: wording } },
    expected: toDelete(1),
  },
  {
    name: 'another edits mode',
    desired: createDesiredState(),
    expected: createFinishAction('outdated', 'edit-rejected'),
  },
  { name: 'a spent budget', ...OVER_BUDGET, spending: createSpending(1), expected: toCreate('new') },
  {
    name: 'a budget that corrections alone have spent',
    ...OVER_BUDGET,
    spending: createSpending(1, 1),
    expected: createFinishAction('waiting', 'budget'),
  },
])('a rejected edit: $name', ({ name, expected, ...input }) => {
  expect(runUntilAction(input).action).toMatchObject(expected);
});

test.each([
  {
    name: 'an edit',
    write: EDIT,
    cause: 'not-editable',
    expected: { pendingEdit: { reason: 'Rejected', since: NOW } },
  },
  {
    name: 'a successor',
    write: { ...CREATE, index: 1 },
    remote: { supersession: REPLACING, pendingEdit: DUE },
    expected: { pendingEdit: { createRejection: { kind: 'replacement' } } },
  },
])('the rejection of $name is recorded', ({ write, cause, remote, expected }) => {
  const attempt = createAttempt({ write });
  const state = createState({ remoteState: createRemoteState(remote), attempt });
  const action = { kind: 'send', attempt, previous: { ...attempt, sends: 0 } };
  expect(applyOutcome(state, action, createRejection(cause), createContext({ capabilities: HOLD }))).toMatchObject({
    state: { remoteState: expected, attempt: null },
    action: { kind: 'continue' },
  });
});
