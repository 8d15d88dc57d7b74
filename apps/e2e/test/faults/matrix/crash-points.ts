import type { HeldRequest, HoldStage, RequestMatch } from '@tgmirror/sandbox';
import { type CrashCase, NEXT_POST_TEXT } from './cases.ts';

/** The stored state of the publication under test, relative to its state before the worker started. */
export interface StoredState {
  lease: 'held' | 'free' | 'expired';
  hasAttempt: boolean;
  /** Whether the outcome of the write under test is stored. */
  hasOutcome: boolean;
}

/** A point in the publishing protocol, and how the fake servers block a publisher there until its worker is killed. */
export interface CrashPoint {
  name: string;
  holdRequest(crashCase: CrashCase): HeldRequest;
  /** Whether the network applies the held request after the worker is killed. */
  isRequestApplied: boolean;
  expectedState: Partial<StoredState>;
  /** The write whose attempt is open at the kill: the one under test, or the create that follows it. */
  openWrite?: 'first' | 'next';
}

const holdAt =
  (stage: HoldStage, match: RequestMatch = {}) =>
  ({ network, writes }: CrashCase) =>
    network.faults.hold({ ...writes, ...match }, stage);

export const ATTEMPT_WRITTEN: CrashPoint = {
  name: 'attempt written',
  holdRequest: holdAt('before'),
  isRequestApplied: false,
  expectedState: { lease: 'held', hasAttempt: true, hasOutcome: false },
  openWrite: 'first',
};

export const CRASH_POINTS: CrashPoint[] = [
  {
    name: 'claimed',
    holdRequest: holdAt('before', { operation: 'login' }),
    isRequestApplied: false,
    expectedState: { lease: 'held', hasAttempt: false, hasOutcome: false },
  },
  ATTEMPT_WRITTEN,
  {
    name: 'stored remotely',
    holdRequest: holdAt('after'),
    isRequestApplied: true,
    expectedState: { lease: 'held', hasAttempt: true, hasOutcome: false },
    openWrite: 'first',
  },
  // The commit that records an id also opens the next attempt: a thread part, a Bluesky re-creation, or the next post.
  {
    name: 'id recorded',
    holdRequest: holdAt('before', { skip: 1 }),
    isRequestApplied: true,
    expectedState: { lease: 'held', hasOutcome: true },
    openWrite: 'next',
  },
  // The publisher runs to completion while Redis is paused, so the job is never marked as completed.
  {
    name: 'committed',
    holdRequest: holdAt('after', { when: ({ body }) => JSON.stringify(body).includes(NEXT_POST_TEXT) }),
    isRequestApplied: true,
    expectedState: { lease: 'free', hasAttempt: false, hasOutcome: true },
  },
];
