import type { Part } from '@tgmirror/post';
import type { Failure, Outcome } from '@tgmirror/provider-sdk';
import type { HistoryEntry, RemoteState, RemoteWrite, SentContent, SentPart } from './publication.ts';
import { UNKNOWN_CONTENT } from './remote-state.ts';
import type { TaskAction, TaskContext, TaskTransition } from './task-transition.ts';

/*
 * What the console shows of a publication: its contents, its requests and its cost. They are stored inside the remote
 * state, which a confirmed write changes anyway. No decision depends on them.
 */

export const MAX_HISTORY_LENGTH = 20;

/** The fingerprint of what readers see of `part`. */
const getVisibleFingerprint = ({ shown, stored }: SentPart): string => shown ?? stored;

export function toSentContent(
  { text, facets, media, contentWarning, cardUrl }: Part,
  fingerprint: string,
): SentContent {
  return {
    fingerprint,
    text,
    facets: facets.length > 0 ? facets : undefined,
    media: media.length > 0 ? media.map(({ kind, file, alt }) => ({ kind, key: file.key, alt })) : undefined,
    contentWarning,
    cardUrl,
  };
}

/** What readers see of `part`, if that is among `contents`. */
export function findVisibleContent(part: SentPart, contents: SentContent[]): SentContent | undefined {
  const fingerprint = getVisibleFingerprint(part);
  return contents.find((content) => content.fingerprint === fingerprint);
}

/** The result of a `send` action. `dollars` is what the network charges for it. */
export interface SendResult {
  outcome: Outcome<unknown>;
  dollars: number;
}

/** Adds what `action` did to the state of `transition`, which is the transition that followed it. */
export function recordAction(
  transition: TaskTransition,
  action: TaskAction,
  { now, task }: Pick<TaskContext, 'now' | 'task'>,
  sendResult?: SendResult,
): TaskTransition {
  const entry = createEntry(transition, action, now, sendResult);
  const write = transition.records?.confirmedWrite?.attempt.write;
  if (!entry && !write) return transition;
  const remoteState = { ...transition.state.remoteState };
  if (entry) remoteState.history = appendEntry(remoteState.history ?? [], entry);
  if (sendResult?.dollars) remoteState.dollars = (remoteState.dollars ?? 0) + sendResult.dollars;
  if (write && !task.post.isErased) remoteState.contents = collectVisibleContents(remoteState, write);
  return { ...transition, state: { ...transition.state, remoteState } };
}

function createEntry(
  next: TaskTransition,
  action: TaskAction,
  at: number,
  sendResult: SendResult | undefined,
): HistoryEntry | undefined {
  const describeFailure = ({ kind, reason }: Failure) => ({ outcome: kind, reason });
  if (action.kind === 'send' && sendResult) {
    const { op, index } = action.attempt.write;
    const { outcome } = sendResult;
    return { at, op, index, ...(outcome.kind === 'done' ? { outcome: 'done' } : describeFailure(outcome)) };
  }
  if (action.kind === 'prepare' && next.action.kind === 'probe-account') {
    return { at, op: 'upload', index: action.step.index, ...describeFailure(next.action.failure) };
  }
  if (action.kind !== 'read-back') return undefined;
  const isFound = next.records?.confirmedWrite !== undefined || next.action.kind === 'look-up-owner';
  return { at, op: 'read-back', index: action.attempt.write.index, outcome: isFound ? 'done' : 'unknown' };
}

/** Merges a repeated failure into the last entry. A full history drops its second entry, and so keeps the first. */
function appendEntry(history: HistoryEntry[], entry: HistoryEntry): HistoryEntry[] {
  const last = history.at(-1);
  if (entry.outcome !== 'done' && last?.op === entry.op && last.index === entry.index && last.outcome === entry.outcome)
    return history.with(-1, { ...entry, count: (last.count ?? 1) + 1 });
  return [...(history.length < MAX_HISTORY_LENGTH ? history : history.toSpliced(1, 1)), entry];
}

/** The content of each visible part, after `write` is confirmed. */
function collectVisibleContents({ parts, contents = [] }: RemoteState, write: RemoteWrite): SentContent[] | undefined {
  const isContentKnown = write.op !== 'delete' && write.fingerprint !== UNKNOWN_CONTENT;
  // A rollback's draft is that of the rejected version, so a stored content takes precedence.
  const known = isContentKnown ? [...contents, toSentContent(write.draft.part, write.fingerprint)] : contents;
  const visible = parts.map((part) => findVisibleContent(part, known)).filter((content) => content !== undefined);
  return visible.length > 0 ? visible : undefined;
}
