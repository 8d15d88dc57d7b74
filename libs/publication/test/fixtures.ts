import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import { mergeStyles } from '@tgmirror/config';
import { type Attempt, EMPTY_REMOTE_STATE, type StoredPublication, type TaskContext } from '../src/index.ts';

export const NOW = Date.UTC(2026, 0, 15, 12);
export const RECONCILE_MS = 2 * MINUTE;

/** The capabilities of Bluesky, Mastodon and X, named for their recovery mode. */
export const REPLAY = { recovery: 'replay', editing: 'recreate', editKeepsUploads: true };
export const RESEND = { recovery: 'resend', editing: 'in-place', editKeepsUploads: true };
export const HOLD = { recovery: 'hold', editing: 'new-id', editKeepsUploads: false };

export const createRemotePost = (id = 'a') => ({ id, url: `https://social.example/${id}` });
export const REMOTE_POST = createRemotePost();

export const createPart = (text = 'text', fileKeys = []) => ({
  text,
  facets: [],
  media: fileKeys.map((key) => ({ kind: 'image', file: { key } })),
});

export const DRAFT = {
  part: createPart(),
  uploads: [],
  slot: { chatId: -1, messageId: 1, date: 1, part: 0 },
  idempotencyKey: 'key',
  createdAt: NOW,
};

export const CREATE = { op: 'create', index: 0, fingerprint: 'new', draft: DRAFT };
export const EDIT = { op: 'edit', index: 0, fingerprint: 'new', draft: DRAFT, previous: REMOTE_POST };
export const DELETE = { op: 'delete', index: 0, fingerprint: 'old', previous: REMOTE_POST, recreate: false };

export const createSentPart = (overrides = {}) => ({ copy: REMOTE_POST, stored: 'old', createdAt: 1, ...overrides });

export const createRemoteState = (overrides = {}) => ({
  parts: [createSentPart()],
  generation: 0,
  postedAt: NOW - MINUTE,
  ...overrides,
});

/** One part for each fingerprint. */
export const createDesiredState = (fingerprints = ['new'], overrides = {}) => ({
  offset: 0,
  parts: fingerprints.map((fingerprint) => ({ fingerprint, part: createPart(fingerprint) })),
  replace: false,
  fingerprint: fingerprints.join(),
  omissions: [],
  ...overrides,
});

/** By default, a create whose only send ended one second ago with an unknown outcome. */
export const createAttempt = (overrides = {}): Attempt => ({
  id: 'attempt',
  write: CREATE,
  revision: 1,
  startedAt: NOW - 2 * SECOND,
  sends: 1,
  endedAt: NOW - SECOND,
  ...overrides,
});

export const createState = (overrides = {}) => ({
  remoteState: EMPTY_REMOTE_STATE,
  attempt: null,
  failureCount: 0,
  ...overrides,
});

/** By default, a live post that is due and has not started. */
export const createPublication = (overrides = {}): StoredPublication => ({
  status: 'waiting',
  cause: 'queued',
  reason: null,
  dueAt: NOW,
  failureCount: 0,
  intent: 'publish',
  retraction: null,
  track: 'live',
  revision: 1,
  contentHash: 'hash',
  waitingSince: NOW,
  mediaRequired: null,
  backdate: null,
  remoteState: null,
  attempt: null,
  ...overrides,
});

export const createPost = (overrides = {}) => ({
  chatId: -1,
  messageId: 1,
  date: NOW / SECOND,
  body: [{ kind: 'text', text: 'text' }],
  items: [],
  hashtags: [],
  isProtected: false,
  ...overrides,
});

export const createStyle = (overrides = {}) => ({ ...mergeStyles({}), ...overrides });

/** The backoff is one second for each failure, and every part is free. */
export const createContext = ({ task = {}, ...overrides } = {}): TaskContext => ({
  task: {
    ...createPublication(),
    ...createState(),
    id: 1,
    rowVersion: 0,
    sourceKey: 'source',
    messageId: 1,
    post: createPost(),
    style: createStyle(),
    ...task,
  },
  capabilities: RESEND,
  timing: { reconcileMs: RECONCILE_MS, maxAgeMs: DAY },
  now: NOW,
  spending: { day: 0, dollars: 0, correctionDollars: 0 },
  dailyBudget: Number.POSITIVE_INFINITY,
  getCost: () => 0,
  getBackoffMs: (failureCount) => failureCount * SECOND,
  createAttemptId: () => 'new-attempt',
  ...overrides,
});

/** The expected `action` of a transition that ends the task. */
export const createFinishAction = (status, cause, fields = {}) => ({
  kind: 'finish',
  result: { status, cause, ...fields },
});

export const createRejection = (cause) => ({ kind: 'refused', reason: 'Rejected', cause });

export const TRANSIENT_FAILURE = { kind: 'not-sent', reason: 'Connection refused' };
