import { type Clock, getMonotonicTime, MINUTE } from '@tgmirror/base';
import type { Failure, Outcome } from './outcome.ts';
import type { UploadOptions } from './provider.ts';

const PROCESSING_TIMEOUT_MS = 10 * MINUTE;

export const UPLOAD_CANCELLED: Failure = { kind: 'not-sent', reason: 'The upload was cancelled' };

/** The state of an upload that the network processes asynchronously. */
export type ProcessingStatus<T> = Outcome<T> | { kind: 'processing'; checkAfterMs: number };

/** Calls `poll` until the file is processed, for at most `PROCESSING_TIMEOUT_MS`. */
export async function waitForProcessing<T>(
  initialStatus: ProcessingStatus<T>,
  poll: () => Promise<ProcessingStatus<T>>,
  { network, clock, signal, onProcessing }: { network: string; clock: Clock } & UploadOptions,
): Promise<Outcome<T>> {
  const deadline = getMonotonicTime(clock) + PROCESSING_TIMEOUT_MS;
  let status = initialStatus;
  if (status.kind === 'processing') onProcessing?.();
  while (status.kind === 'processing') {
    if (getMonotonicTime(clock) + status.checkAfterMs > deadline) return createProcessingTimeout(network);
    await clock.sleep(status.checkAfterMs, signal);
    if (signal?.aborted) return UPLOAD_CANCELLED;
    status = await poll();
  }
  return status;
}

const createProcessingTimeout = (network: string): Failure => ({
  kind: 'not-sent',
  reason: `${network} did not finish processing the file within ${PROCESSING_TIMEOUT_MS / MINUTE} minutes`,
});
