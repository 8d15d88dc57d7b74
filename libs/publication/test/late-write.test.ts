import { MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { applyDuplicateDeletion, startTask } from '../src/index.ts';
import {
  CREATE,
  createAttempt,
  createContext,
  createRejection,
  createRemotePost,
  createRemoteState,
  createState,
  DELETE,
  EDIT,
  HOLD,
  NOW,
  REMOTE_POST,
  REPLAY,
  RESEND,
  TRANSIENT_FAILURE,
} from './fixtures.ts';

const OTHER_POST = createRemotePost('b');
const OBSOLETE = {
  action: { kind: 'stop' },
  records: { lateWriteUpdate: expect.toSatisfy((update) => !update.isApplied && !update.dueAt) },
};
const DUPLICATE = { action: { kind: 'delete-duplicate', remotePost: OTHER_POST } };

const toApplied = (part) => ({
  action: { kind: 'stop' },
  state: { attempt: null, remoteState: { parts: [part] } },
  records: { lateWriteUpdate: { id: 7, isApplied: true }, confirmedWrite: {} },
});

const toPostponed = (dueAt) => ({ action: { kind: 'stop' }, records: { lateWriteUpdate: { id: 7, dueAt } } });

test.each([
  { name: 'a create of the current post is obsolete', expected: OBSOLETE },
  { name: 'a create of another post is a duplicate', copy: OTHER_POST, expected: DUPLICATE },
  { name: 'a create with a recorded id is obsolete', copy: OTHER_POST, isRecorded: true, expected: OBSOLETE },
  {
    name: 'a create that restores a deleted deterministic key is a duplicate',
    copy: OTHER_POST,
    isRecorded: true,
    capabilities: REPLAY,
    expected: DUPLICATE,
  },
  { name: 'the open attempt is confirmed', attempt: createAttempt(), expected: toApplied({ stored: 'new' }) },
  { name: 'a later send blocks it', attempt: createAttempt({ sends: 2 }), expected: toPostponed(NOW + SECOND) },
  {
    name: 'an earlier send resolves an attempt that is held after a resend',
    attempt: createAttempt({ sends: 2 }),
    status: 'held',
    capabilities: HOLD,
    expected: toApplied({ stored: 'new' }),
  },
  {
    name: 'a held attempt blocks it for longer',
    attempt: createAttempt({ id: 'other' }),
    status: 'held',
    expected: toPostponed(NOW + MINUTE),
  },
  { name: 'an edit with other content invalidates the part', write: EDIT, expected: toApplied({ stored: '' }) },
  { name: 'an edit with the current content is obsolete', write: { ...EDIT, fingerprint: 'old' }, expected: OBSOLETE },
  {
    name: 'an edit that created a new id is recorded',
    write: EDIT,
    copy: OTHER_POST,
    capabilities: HOLD,
    expected: toApplied({ copy: OTHER_POST }),
  },
  {
    name: 'an edit of a superseded id is obsolete',
    write: { ...EDIT, previous: OTHER_POST },
    capabilities: HOLD,
    expected: OBSOLETE,
  },
  { name: 'a delete of the current version marks it deleted', write: DELETE, expected: toApplied({ gone: true }) },
  { name: 'a delete of another version is obsolete', write: { ...DELETE, fingerprint: 'older' }, expected: OBSOLETE },
])('late write: $name', (row) => {
  const { write = CREATE, copy = REMOTE_POST, isRecorded = false, attempt = null, status = 'waiting' } = row;
  const lateWrite = { id: 7, attempt: createAttempt({ write }), copy, isRecorded };
  const context = createContext({ capabilities: row.capabilities ?? RESEND, task: { lateWrite, status } });
  expect(startTask(createState({ remoteState: createRemoteState(), attempt }), context)).toMatchObject(row.expected);
});

test.each([
  { outcome: { kind: 'done' }, expected: OBSOLETE },
  { outcome: createRejection(), expected: OBSOLETE },
  { outcome: TRANSIENT_FAILURE, expected: { action: { kind: 'probe-account' } } },
])('applyDuplicateDeletion with outcome $outcome.kind', ({ outcome, expected }) => {
  const context = createContext({ task: { lateWrite: { id: 7 } } });
  expect(applyDuplicateDeletion(createState(), outcome, context)).toMatchObject(expected);
});
