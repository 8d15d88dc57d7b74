import type { Style } from '@tgmirror/config';
import type { Post } from '@tgmirror/post';
import type { Thread } from '@tgmirror/provider-sdk';
import type { Pacing } from './pacing.ts';
import type { RouteCheck } from './plan.ts';
import type { Attempt, LateWrite, PublicationFields, RemoteState, StoredPublication } from './publication.ts';
import { getReplyTarget } from './remote-state.ts';

export interface StoredLateWrite extends LateWrite {
  id: number;
  /** Whether the id of `copy` has ever been recorded for a publication of the account. */
  isRecorded: boolean;
}

/** A snapshot of one due publication, with everything that the publisher needs to process it. Plain JSON. */
export interface PublishTask
  extends Omit<PublicationFields, 'contentHash' | 'mediaRequired' | 'reason' | 'cause' | 'dueAt'> {
  /** The publication's id. */
  id: number;
  /** Incremented by every `RowUpdate`, which invalidates this snapshot. */
  rowVersion: number;
  sourceId: number;
  sourceKey: string;
  /** The id under which the source was first stored. A late album part does not change it. */
  messageId: number;
  post: Post;
  style: Style;
  /** Set if the current routes do not accept the post. */
  routeCheck?: RouteCheck;
  remoteState: RemoteState;
  attempt: Attempt | null;
  /** The remote post of the source that this one replies to. */
  replyTo?: Thread;
  /** Set while the source that this one replies to is deferred: when that publication is due. */
  parentDueAt?: number;
  /** Whether a later publication of the account replies to this one. Loaded only with a `pendingEdit`. */
  hasReplies?: boolean;
  /** Set for an unpublished post that must keep an interval to the account's other posts. */
  pacing?: Pacing;
  /** When set, the task only reconciles this write. */
  lateWrite?: StoredLateWrite;
}

/** Returns what a reply's task needs to know of `parent`, the publication of the source that it replies to. */
export function describeParent(parent: StoredPublication | undefined): Pick<PublishTask, 'replyTo' | 'parentDueAt'> {
  if (!parent || parent.intent === 'retract') return {};
  const { remoteState, status, track, dueAt } = parent;
  if (remoteState?.parts.length) {
    // A later edit deletes a correction, so a reply continues the post itself.
    const { parts, correction, supersession } = remoteState;
    const index = correction?.offset ?? (supersession?.isCommitted ? undefined : supersession?.end) ?? parts.length;
    return { replyTo: getReplyTarget({ ...remoteState, supersession: undefined }, index) };
  }
  return status === 'waiting' && track === 'upkeep' ? { parentDueAt: dueAt } : {};
}
