import { SECOND } from '@tgmirror/base';
import { openRuntime, type RuntimeOptions } from '@tgmirror/runtime';
import type { HistoryStep, OffsetClock } from '@tgmirror/sandbox';

/**
 * Runs tgmirror through `steps` with `clock`, which the fake servers share, set back to the time of each. Leaves `clock`
 * at the system time, so that the service and any command can then use the data directory.
 */
export async function replayHistory(options: RuntimeOptions, clock: OffsetClock, steps: HistoryStep[]): Promise<void> {
  const setClock = (secondsAgo: number): void => clock.advance(Date.now() - secondsAgo * SECOND - clock.now());
  setClock(steps[0]?.secondsAgo ?? 0);
  await using runtime = await openRuntime({ ...options, clock });
  await runtime.syncConfiguration();
  for (const { secondsAgo, run } of steps) {
    setClock(secondsAgo);
    run();
    await runtime.call('schedules.run-due', {});
    await runtime.catchUp();
    await runtime.call('deletions.check', {});
  }
  setClock(0);
}
