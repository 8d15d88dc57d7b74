import { type JsonText, type Lease, type TemporaryFiles, UserError } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import type { Identity, ProviderData } from '@tgmirror/provider-sdk';
import type {
  Attempt,
  LateWrite,
  Pacing,
  PublishTask,
  RemoteIdOwners,
  RemoteState,
  Spending,
  TaskRecords,
  TaskResult,
  Verification,
  VerificationResult,
} from '@tgmirror/publication';
import type { Download, FileRef } from '@tgmirror/telegram';

/**
 * The publisher's persistence interface. Each call is one transaction on the store's clock, takes and returns plain
 * JSON (except `readMedia`), and is safe to repeat after a lost response. A busy or unreachable store
 * rejects with a `UserError` of code `unavailable`. The store schedules a job whenever an account has due work.
 */
export interface PublishStore {
  /** Lists the accounts that jobs may name. */
  listAccounts(): Promise<{ name: string; provider: ProviderName }[]>;

  /**
   * Acquires the account's lease. Resolves with undefined if the account is leased, paused or suspended, or has nothing
   * due. After a lost response, the account is blocked until the lease expires.
   */
  claim(request: ClaimRequest): Promise<AccountClaim | undefined>;
  renew(lease: Lease): Promise<boolean>;
  /** Binds the account to the remote account of its credentials. False: its tasks have moved, so release the lease. */
  bind(lease: AccountLease, identity: Identity): Promise<boolean>;
  /** Loads the next batch of due tasks, in processing order. */
  load(lease: AccountLease, options?: LoadOptions): Promise<PublishTask[]>;
  write(lease: AccountLease, batch: WriteBatch): Promise<WriteResult>;
  /** For the confirmed writes of a batch whose result was `lost`. Nothing else is accepted after a lease has expired. */
  recordLateWrites(lease: AccountLease, writes: ConfirmedWrite[]): Promise<void>;
  lookUpRemoteIds(lease: AccountLease, remoteIds: string[]): Promise<RemoteIdLookup>;
  release(lease: AccountLease, suspension?: AccountSuspension): Promise<void>;
  /** Stores the results of a claim's `verifications`. Requires no lease. */
  recordVerifications(results: VerificationResult[]): Promise<void>;

  readMedia(file: FileRef, temporaryFiles: TemporaryFiles): Promise<Download>;

  /** Returns the login stored for `credentials` unless it equals `stale`; otherwise acquires the lease to renew it. */
  claimLogin(request: { credentials: string; owner: string; stale?: ProviderData }): Promise<LoginClaim>;
  /** Releases `lease`, and stores `login` if it is given. */
  saveLogin(lease: Lease, credentials: string, login?: ProviderData): Promise<void>;
}

/** The calls of `PublishStore` that take and return plain JSON. */
export type JsonStoreCalls = Omit<PublishStore, 'readMedia'>;

/** Implements each of those calls with `forward`, for a store in another thread or process. */
export function forwardStoreCalls(
  forward: (name: keyof JsonStoreCalls, args: unknown[]) => Promise<unknown>,
): JsonStoreCalls {
  const createMethod = <Name extends keyof JsonStoreCalls>(name: Name): JsonStoreCalls[Name] =>
    ((...args: unknown[]) => forward(name, args)) as JsonStoreCalls[Name];
  return {
    listAccounts: createMethod('listAccounts'),
    claim: createMethod('claim'),
    renew: createMethod('renew'),
    bind: createMethod('bind'),
    load: createMethod('load'),
    write: createMethod('write'),
    recordLateWrites: createMethod('recordLateWrites'),
    lookUpRemoteIds: createMethod('lookUpRemoteIds'),
    release: createMethod('release'),
    recordVerifications: createMethod('recordVerifications'),
    claimLogin: createMethod('claimLogin'),
    saveLogin: createMethod('saveLogin'),
  };
}

export interface ClaimRequest {
  /** The account's name in the configuration. */
  account: string;
  /** The hash of this worker's credentials for the account. */
  credentials: string;
  /** Identifies the process. */
  owner: string;
  /** Acquires the lease even if nothing is due, to log in before the first post. */
  evenIfIdle?: boolean;
}

export interface AccountLease extends Lease {
  accountId: number;
  credentials: string;
  /** The setting of the store's clock at the claim, from which the store detects a step during the session. */
  clockSetting?: { bootId: string; bootTime: number };
}

export interface AccountClaim {
  lease: AccountLease;
  /** The store's clock. */
  now: number;
  timing: { leaseMs: number; reconcileMs: number; maxAgeMs: number };
  /** The id of the remote account. Null until `bind` has been called. */
  remoteId: string | null;
  /** The number of consecutive sessions that ended in an outage or a rate limit. */
  outages: number;
  spending: Spending;
  /** The creation time of the account's newest post. */
  lastTimestamp: number;
  tasks: PublishTask[];
  /** The new posts to verify after the lease is released. */
  verifications: Verification[];
}

/** Identifies a task until its publication changes. */
export type TaskVersion = Pick<PublishTask, 'id' | 'rowVersion'>;

export interface LoadOptions {
  /** These are treated as not due. */
  deferred?: TaskVersion[];
  /** How many tasks the session expects to process before it loads again. */
  limit?: number;
}

/** An attempt that is about to be sent. */
export interface AttemptStart extends TaskVersion {
  attempt: JsonText<Attempt>;
}

/** A change to one publication. An omitted property keeps its value. The store does not parse the large values. */
export interface PublicationChange extends Omit<TaskRecords, 'confirmedWrite'> {
  id: number;
  /** The task's `rowVersion`. */
  rowVersion: number;
  remoteState?: JsonText<RemoteState>;
  attempt?: JsonText<Attempt> | null;
  /** The id of the post that the network confirmed. */
  remoteId?: string;
  /** Applied only if `rowVersion` is still current. */
  result?: TaskResult;
  /** The task's pacing, once its post is on the network. The account's next interval starts with this change. */
  pacing?: Pacing;
}

/** A write that the network confirmed for a publication. */
export interface ConfirmedWrite extends LateWrite {
  publicationId: number;
}

/** One transaction of a publish session. */
export interface WriteBatch {
  /** Increases within a lease, so that a delayed request changes nothing after a later batch. */
  sequence: number;
  changes: PublicationChange[];
  /** Rejected if its `rowVersion` is stale or the account is paused. */
  attemptStart?: AttemptStart;
  /** Every publication whose media the session is preparing. */
  preparingIds?: number[];
  spending: Spending;
  /** The newest creation time that the session has assigned, if any. */
  lastTimestamp?: number;
}

/** `rejected`: `attemptStart` was not stored, or a later batch was. `lost`: the lease is no longer held. */
export type WriteResult = 'written' | 'rejected' | 'lost';

export interface RemoteIdLookup extends RemoteIdOwners {
  /** Every open attempt of the account. */
  attempts: Attempt[];
}

/** Why an account must stop publishing. */
export type AccountSuspension =
  /** `afterSuccess`: a write succeeded in this session, which resets the count of `outages`. */
  | { kind: 'rate-limit' | 'outage'; reason: string; until: number; afterSuccess?: boolean }
  | { kind: 'operator'; reason: string };

export type LoginClaim =
  | { kind: 'ready'; login: ProviderData }
  | { kind: 'renew'; lease: Lease; leaseMs: number; stored?: ProviderData }
  | { kind: 'busy' };

/** Whether a `PublishStore` call failed temporarily. */
export const isStoreUnavailable = (error: unknown): error is UserError =>
  error instanceof UserError && error.code === 'unavailable';
