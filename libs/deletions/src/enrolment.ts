import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { REPEATABLE, type Store, type Transaction } from '@tgmirror/store';
import { WATCH_PERIOD_MS } from './schedule.ts';

/** Keeps each transaction short after a large backfill. */
const ENROLMENT_BATCH_SIZE = 1000;

/** Gives the next batch of new sources a row, in which the result of a probe can be stored. */
export function enrolSourceBatch({ deletions, clock }: Transaction): void {
  deletions.probes.enrol(clock.now(), clock.now() - WATCH_PERIOD_MS, ENROLMENT_BATCH_SIZE);
}

export async function enrolAllSources(store: Store): Promise<void> {
  while (store.deletions.probes.hasUnenrolled()) {
    await store.write(enrolSourceBatch, REPEATABLE);
    await yieldToEventLoop();
  }
}
