import type { Clock } from '@tgmirror/base';
import { MAX_BATCH_LENGTH } from '../batch-size.ts';
import { type EncodedUpdate, encodeUpdate } from '../update.ts';
import type { Chunks } from './decode-utf8.ts';
import { readUpdates } from './read-updates.ts';

/** A partial batch is committed when no input arrives for this long. */
const IDLE_FLUSH_MS = 20;

/** Yields batches of `size`, or smaller ones when `input` is idle. Updates read before an error are yielded first. */
export async function* readUpdateBatches(input: Chunks, size: number, clock: Clock): AsyncGenerator<EncodedUpdate[]> {
  const chunks = readUpdates(input);
  const batch: EncodedUpdate[] = [];
  let batchLength = 0;
  const takeBatch = (): EncodedUpdate[] => {
    batchLength = 0;
    return batch.splice(0);
  };
  for (;;) {
    const next = Promise.allSettled([chunks.next()]);
    if (batch.length > 0 && !(await Promise.race([next, clock.sleep(IDLE_FLUSH_MS)]))) yield takeBatch();
    const [chunk] = await next;
    if (chunk.status === 'rejected' || chunk.value.done) yield batch;
    if (chunk.status === 'rejected') throw chunk.reason;
    if (chunk.value.done) return;
    for (const update of chunk.value.value.map(encodeUpdate)) {
      batchLength += update.payload.length;
      if (batch.push(update) >= size || batchLength >= MAX_BATCH_LENGTH) yield takeBatch();
    }
  }
}
