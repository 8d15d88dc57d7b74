import { getErrorMessage } from '@tgmirror/base';
import { startRedis } from '@tgmirror/queue/testing';
import * as fc from 'fast-check';
import { afterAll, test } from 'vitest';
import { runScript } from './seeded/run.ts';
import { scripts } from './seeded/script.ts';

const FIRST_SEED = Number(process.env.FAULT_SEED ?? 1);
/** Each run creates about 300 publications. */
const RUN_COUNT = Number(process.env.FAULT_RUNS ?? 2);

const redis = await startRedis();
const totals: Record<string, number> = {};

afterAll(async () => {
  await redis.stop();
  if (process.env.FAULT_RUNS) process.stdout.write(`${JSON.stringify(totals, Object.keys(totals).sort(), 2)}\n`);
});

const timelinesAreCorrect = fc.asyncProperty(scripts, async (script) => {
  for (const [kind, count] of Object.entries(await runScript(script, redis)))
    totals[kind] = (totals[kind] ?? 0) + count;
});

test.each(Array.from({ length: RUN_COUNT }, (_, index) => FIRST_SEED + index))(
  'seed %i leaves nothing duplicated, lost, stale, out of order, unrouted or falsely retracted',
  { timeout: 600_000 },
  async (seed) => {
    // Shrinking is off: it needs deterministic runs, and the interleaving of the workers is not deterministic.
    const parameters = { seed, numRuns: 1, endOnFailure: true, plugins: [fc.unbiased()] };
    await fc.assert(timelinesAreCorrect, parameters).catch(({ cause }) => {
      throw new Error(`${getErrorMessage(cause)}\nTo reproduce: FAULT_SEED=${seed} FAULT_RUNS=1`, { cause });
    });
  },
);
