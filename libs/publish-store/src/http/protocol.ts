import { MINUTE, SECOND } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import type { PublishStore } from '@tgmirror/publisher';
import type { ActionResult } from '@tgmirror/queue';
import type { ConfigurationReport } from '@tgmirror/store';
import * as z from 'zod';

/**
 * A call is `POST /ledger/<name>` with its arguments as a JSON array. The response is `{ result }`, a file's bytes, or
 * the daemon's `{ error }`. Increment this whenever a parameter or result of `StoreProtocol` changes shape or meaning.
 */
export const PROTOCOL = '6';

/** Sent in both directions. It distinguishes the store's responses from those of a proxy or another server. */
export const PROTOCOL_HEADER = 'tgmirror-ledger';

export const FILE_CONTENT_TYPE = 'application/octet-stream';

/** Ingests and plans a producer's job. Invalid `data` rejects with a `UserError` that names the field. */
export type SubmitJob = (provider: ProviderName, data: unknown) => Promise<ActionResult>;

/** Stores a worker's report, and resolves to the generation to apply. `reload` requests one; `stop` removes the report. */
export type ExchangeReport = (report: ConfigurationReport, event?: 'reload' | 'stop') => Promise<number>;

/** The calls that the daemon serves to a worker on another host. */
export interface StoreProtocol extends PublishStore {
  submit: SubmitJob;
  exchangeReport: ExchangeReport;
}

export interface CallDefinition {
  /** Checks only the outer structure, since the caller is authenticated and uses the same protocol version. */
  args: z.ZodType<unknown[]>;
  /**
   * Whether the client retries while the daemon is unreachable. It does where a failure would waste a lease or a login.
   * The other calls are retried by their callers: the job queue, `withLease` or `WriteBuffer`.
   */
  isRetried: boolean;
  timeoutMs: number;
}

/** For one transaction. Short enough that a lost request can be retried before the lease expires. */
const TRANSACTION_TIMEOUT_MS = 4 * SECOND;

/** For a call that may download a file from Telegram. */
const DOWNLOAD_TIMEOUT_MS = 5 * MINUTE;

const text = z.string();
const object = z.looseObject({});
const lease = z.looseObject({ name: text, fence: z.int() });
const accountLease = lease.extend({ accountId: z.int(), credentials: text });
const claimRequest = z.looseObject({ credentials: text, owner: text });
const change = z.looseObject({ id: z.int(), rowVersion: z.int() });
const loadOptions = z.object({ deferred: z.array(change).optional(), limit: z.int().positive().optional() });
const fingerprint = z.object({ botId: text.nullable(), digests: z.record(text, text) });
const report = z.object({
  name: text,
  file: z.null(),
  generation: z.int(),
  reloadError: text.nullable(),
  running: fingerprint,
  current: z.union([fingerprint, z.object({ error: text })]),
});
const batch = z.object({
  sequence: z.int(),
  changes: z.array(change),
  attemptStart: change.extend({ attempt: text }).optional(),
  preparingIds: z.array(z.int()).optional(),
  spending: object,
  lastTimestamp: z.int().optional(),
});

export const CALLS = {
  submit: {
    args: z.tuple([z.string(), z.unknown().optional()]),
    isRetried: false,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  },
  exchangeReport: {
    args: z.tuple([report, z.enum(['reload', 'stop']).optional()]),
    isRetried: false,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  listAccounts: { args: z.tuple([]), isRetried: false, timeoutMs: TRANSACTION_TIMEOUT_MS },
  claim: {
    args: z.tuple([claimRequest.extend({ account: text })]),
    isRetried: false,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  renew: { args: z.tuple([lease]), isRetried: false, timeoutMs: TRANSACTION_TIMEOUT_MS },
  bind: {
    args: z.tuple([accountLease, z.looseObject({ id: text })]),
    isRetried: true,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  load: {
    args: z.tuple([accountLease, loadOptions.optional()]),
    isRetried: true,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  write: { args: z.tuple([accountLease, batch]), isRetried: false, timeoutMs: TRANSACTION_TIMEOUT_MS },
  recordLateWrites: {
    args: z.tuple([accountLease, z.array(z.object({ publicationId: z.int(), attempt: object, copy: object }))]),
    isRetried: true,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  lookUpRemoteIds: { args: z.tuple([accountLease, z.array(text)]), isRetried: true, timeoutMs: TRANSACTION_TIMEOUT_MS },
  release: { args: z.tuple([accountLease, object.optional()]), isRetried: true, timeoutMs: TRANSACTION_TIMEOUT_MS },
  recordVerifications: {
    args: z.tuple([z.array(z.looseObject({ id: z.int() }))]),
    isRetried: true,
    timeoutMs: TRANSACTION_TIMEOUT_MS,
  },
  readMedia: {
    args: z.tuple([z.looseObject({ key: text, size: z.number().optional() })]),
    isRetried: true,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  },
  claimLogin: { args: z.tuple([claimRequest]), isRetried: true, timeoutMs: TRANSACTION_TIMEOUT_MS },
  saveLogin: { args: z.tuple([lease, text, object.optional()]), isRetried: true, timeoutMs: TRANSACTION_TIMEOUT_MS },
} satisfies Record<keyof StoreProtocol, CallDefinition>;
