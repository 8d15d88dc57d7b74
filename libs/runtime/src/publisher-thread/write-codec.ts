import { parseJsonText, toJsonText } from '@tgmirror/base';
import type { AccountLease, PublicationChange, WriteBatch } from '@tgmirror/publisher';

/*
 * The arguments of `PublishStore.write` as arrays. Cloning them between threads takes a quarter of the time that it takes
 * with property names, and every publication makes this call.
 */

/** Fails to compile if a decoder omits a property, even an optional one. */
type Complete<T> = T & Record<keyof T, unknown>;

export type EncodedWrite = ReturnType<typeof encodeWrite>;
type EncodedChange = ReturnType<typeof encodeChange>;

export function encodeWrite({ name, fence, accountId, credentials, clockSetting }: AccountLease, batch: WriteBatch) {
  const { sequence, changes, attemptStart: start, preparingIds, spending, lastTimestamp } = batch;
  return [
    [name, fence, accountId, credentials, clockSetting && ([clockSetting.bootId, clockSetting.bootTime] as const)],
    changes.map(encodeChange),
    start && ([start.id, start.rowVersion, start.attempt] as const),
    [spending.day, spending.dollars, spending.correctionDollars],
    sequence,
    preparingIds,
    lastTimestamp,
  ] as const;
}

export function decodeWrite(encoded: EncodedWrite): [Complete<AccountLease>, Complete<WriteBatch>] {
  const [lease, changes, start, [day, dollars, correctionDollars], sequence, preparingIds, lastTimestamp] = encoded;
  const [name, fence, accountId, credentials, clock] = lease;
  return [
    { name, fence, accountId, credentials, clockSetting: clock && { bootId: clock[0], bootTime: clock[1] } },
    {
      sequence,
      changes: changes.map(decodeChange),
      attemptStart: start && { id: start[0], rowVersion: start[1], attempt: start[2] },
      preparingIds,
      spending: { day, dollars, correctionDollars },
      lastTimestamp,
    },
  ];
}

function encodeChange(change: PublicationChange) {
  const { id, rowVersion, remoteState, attempt, remoteId, result, pendingWrite, lateWriteUpdate, pacing } = change;
  const resultText = result && toJsonText(result);
  return [id, rowVersion, remoteState, attempt, remoteId, resultText, pendingWrite, lateWriteUpdate, pacing] as const;
}

function decodeChange(encoded: EncodedChange): Complete<PublicationChange> {
  const [id, rowVersion, remoteState, attempt, remoteId, resultText, pendingWrite, lateWriteUpdate, pacing] = encoded;
  const result = resultText && parseJsonText(resultText);
  return { id, rowVersion, remoteState, attempt, remoteId, result, pendingWrite, lateWriteUpdate, pacing };
}
