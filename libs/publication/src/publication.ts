import type { Style } from '@tgmirror/config';
import type { Omission, Part, PartMedia, ThreadLayout, TransformOutcome } from '@tgmirror/post';
import type { Draft, Outcome, ProviderData, RemotePost, Thread, Upload } from '@tgmirror/provider-sdk';
import type { StatusUpdate } from './status.ts';

/*
 * A publication is one source on one account. Planning and operator commands write what is desired
 * (`PublicationFields`). The publisher that holds the account's lease writes what is on the network (`RemoteState` and
 * the open `Attempt`).
 *
 * `RemoteState`, `Attempt` and `LateWrite` are stored as JSON, so renaming one of their keys requires a migration.
 */

/**
 * `live` and `backfill` each preserve their chat's order. `upkeep` (edits, retractions, retries and deferred posts)
 * blocks nothing.
 */
export type Track = 'live' | 'backfill' | 'upkeep';

export type Intent = 'publish' | 'replace' | 'retract';

export interface PublicationFields extends StatusUpdate {
  intent: Intent;
  /** The reason for the `retract` intent. */
  retraction: string | null;
  track: Track;
  /** Incremented when the source content changes. */
  revision: number;
  contentHash: string;
  /** The time from which `max_age_seconds` counts. Null if it does not apply: for a backfill, or after a requeue. */
  waitingSince: number | null;
  /** Overrides the route's `media_required` for a submitted message. */
  mediaRequired: boolean | null;
  /** The creation time of a backfilled post, for a network that accepts one. */
  backdate: number | null;
  /** A producer submitted the post to this account without a route, so it needs none when it is sent. */
  isDirect: boolean;
  /** A restore or an erasure may have lost the record of a remote post, so only the operator can confirm a retraction. */
  mayHaveUnrecordedCopy: boolean;
}

export interface StoredPublication extends PublicationFields {
  /** Null until the publisher first stores one. */
  remoteState: RemoteState | null;
  attempt: Attempt | null;
}

/** One published part of a thread. */
export interface SentPart {
  copy: RemotePost;
  /** The fingerprint of the content that the network stores. */
  stored: string;
  /** The fingerprint of the content that readers see, if it differs from `stored`. Only version 0.1.0 wrote it. */
  shown?: string;
  createdAt: number;
  /** The deadline for one in-place edit, on a network that otherwise re-creates the post. */
  editableUntil?: number;
  /** The uploads by file key, for a network whose edits must reference them again. */
  uploads?: Record<string, Upload>;
  /** Deleted in order to be created again at the same URL. */
  gone?: true;
  /** When it was created, until a read has shown that the network stores it. Only with `needsVerification`. */
  unverifiedSince?: number;
}

/** Digests of what a version says, without its spacing and punctuation, and of its files. */
export interface Wording {
  /** Omitted for the source's first version, which is rarely edited. See `getFirstWording`. */
  text?: string;
  media: string;
}

/** An edit that the network does not apply in place, from its rejection until a supersession applies it. */
export interface PendingEdit {
  /** Why the network rejected the edit. Undefined if none was sent, because the post has a correction. */
  reason?: string;
  /** The revision for which `dueAt` is set. */
  revision?: number;
  /** When the first edit of the series was processed. */
  since: number;
  /** The end of the debounce period. */
  dueAt: number;
  /** The last supersession whose create was rejected. */
  createRejection?: { kind: Supersession['kind']; reason: string };
}

/** The parts at indexes `start` to `end` (exclusive) are being superseded by those from `end` on. */
export interface Supersession {
  kind: 'replacement' | 'correction';
  start: number;
  end: number;
  /** All successors exist, so the superseded parts are being deleted. */
  isCommitted?: true;
}

/** The re-creation of one part, from before `Replacer.prepare` until `Replacer.release`. */
export interface Replacement {
  index: number;
  copy: RemotePost;
  /** The version that is deleted, for a rollback. */
  backup?: ProviderData;
  /** What is created after the delete. */
  create?: { fingerprint: string; draft: Draft };
  /** Why the new version of `revision` was rolled back. `create` then restores `backup`. */
  rejection?: { reason: string; revision: number };
}

/** What a published revision was rendered from, besides its source. Rendering it again from these changes no part. */
export interface RenderInputs {
  revision: number;
  /** The options that the content depends on. */
  style: Partial<Style>;
  layout?: ThreadLayout;
  /** The first line of a post that was published late. */
  dateLine?: string;
  /** The creation time of a post that was published late, for a network that accepts one. */
  backdate?: number;
}

/** What readers see of one part. */
export interface SentContent extends Pick<Part, 'text' | 'contentWarning' | 'cardUrl'> {
  fingerprint: string;
  facets?: Part['facets'];
  /** `key` is the file's key. */
  media?: (Pick<PartMedia, 'kind' | 'alt'> & { key: string })[];
}

/** One request for the part at `index`, or `count` consecutive ones that failed alike, the last of them `at`. */
export interface HistoryEntry {
  at: number;
  op: 'create' | 'edit' | 'delete' | 'upload' | 'read-back';
  index: number;
  outcome: Outcome<unknown>['kind'];
  reason?: string;
  count?: number;
}

export interface RemoteState {
  parts: SentPart[];
  /** An input of the idempotency key. Incremented by a rejection, a deletion, or a discarded attempt. */
  generation: number;
  /** When the first part was published. */
  postedAt?: number;
  /** What the first part replies to, fixed when it is first sent. Null: deliberately no parent. */
  thread?: Thread | null;
  /** The last version that was published completely. */
  complete?: { fingerprint: string; parts: number; wording?: Wording };
  /** Offsets the record keys after a collision with another publication of the account. */
  keyShift?: number;
  /** The network's image limit per part when the post was started, if that limit has changed since. */
  maxImages?: number;
  /** The reason for each file that cannot be downloaded or uploaded, by file key. */
  unavailable?: Record<string, string>;
  omissions?: Omission[];
  /** Absent if version 0.1.0 published the parts. */
  renderInputs?: RenderInputs;
  /** The latest result of the transforms. `key` identifies its revision and style. Erased with the source. */
  transformed?: { key: string; outcome: Exclude<TransformOutcome, { kind: 'failed' }> };
  replacement?: Replacement;
  pendingEdit?: PendingEdit;
  supersession?: Supersession;
  /** The parts from index `offset` on are a correction of those before it, whose wording is `original`. */
  correction?: { offset: number; original?: Wording };
  /** Closed attempts whose posts may exist. A retraction searches for them. */
  unconfirmedCreates?: Attempt[];
  /** The content of `parts`. A part that no response or read-back confirmed has none. */
  contents?: SentContent[];
  /** The first request and the latest ones. */
  history?: HistoryEntry[];
  /** The total cost of its requests, in US dollars. */
  dollars?: number;
}

export const EMPTY_REMOTE_STATE: RemoteState = { parts: [], generation: 0 };

/** One request that changes a post on the network. */
export type RemoteWrite = { index: number; fingerprint: string; renderInputs?: RenderInputs } & (
  | { op: 'create'; draft: Draft }
  | { op: 'edit'; draft: Draft; previous: RemotePost }
  /** `recreate`: the part is created again at the same URL, so it keeps its index in the thread. */
  | { op: 'delete'; previous: RemotePost; recreate: boolean }
);

/** A write that is stored before it is sent, and kept until its outcome is known. A publication has at most one. */
export interface Attempt {
  id: string;
  write: RemoteWrite;
  revision: number;
  /** When it was first sent. */
  startedAt: number;
  /** The number of sends without a definite outcome, including the one in flight. */
  sends: number;
  /** When the last send ended or was found abandoned. Null while it is in flight. */
  endedAt: number | null;
  /** A sender lost its lease while sending. That request can take effect at any later time. */
  abandoned?: true;
  /** The operator approved a resend. */
  approved?: true;
}

/** A write that took effect, or may still take effect, without the current lease holder's knowledge. */
export interface LateWrite {
  attempt: Attempt;
  /** The post that it created, edited or deleted. */
  copy: RemotePost;
}

/** Whether any part of the publication is, or may be, on the network. */
export function hasStarted({ attempt, remoteState }: StoredPublication): boolean {
  return attempt !== null || (remoteState?.parts.length ?? 0) > 0 || remoteState?.unconfirmedCreates !== undefined;
}

/** Whether it is retracted or the operator skipped it. No edit, retry or backfill reverts either. */
export function isFinal({ intent, cause }: PublicationFields): boolean {
  return intent === 'retract' || cause === 'operator';
}
