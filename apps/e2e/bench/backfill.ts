import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY } from '@tgmirror/base';
import { BenchmarkEnvironment, stopProcess } from './environment.ts';
import { writeUpdatesFile } from './history.ts';
import {
  checkMaximum,
  collectSamples,
  formatNumber,
  getMedian,
  getPercentile,
  measureMs,
  type Reporter,
} from './measurement.ts';
import { runCommand, sendRequest } from './product.ts';
import { corpus, measureLatency } from './workload.ts';

const POST_COUNT = 100_000;
const LIVE_POST_INTERVAL_MS = 500;
const TARGET_SECONDS = { estimate: 2, queueing: 8 };

/** Each interface backfills a copy of one store, beside a service that publishes the live posts of another channel. */
export function benchmarkBackfill(report: Reporter): Promise<void> {
  return BenchmarkEnvironment.use({ channelCount: 2 }, async (environment) => {
    const { directory, routes } = environment;
    const [chat, liveChannel] = routes.map(({ from }) => from);
    if (!chat || !liveChannel) throw new Error('The benchmark needs two channels.');
    const history = { directory, routes: routes.slice(0, 1) };
    await runCommand(directory, 'ingest', await writeUpdatesFile(history, 0, POST_COUNT, { ageMs: 30 * DAY }));

    const measureLivePost = (): Promise<number> =>
      measureLatency(environment, () => liveChannel.post({ text: corpus.generatePost() }));
    const reportSeconds = (title: string, ms: number, targetSeconds: number): void =>
      report({ title, result: `${formatNumber(ms / 1000)} s`, ...checkMaximum(ms / 1000, targetSeconds, ' s') });

    for (const name of ['command', 'HTTP']) {
      const cwd = environment.writeConfig({}, name);
      cpSync(join(directory, 'data'), join(cwd, 'data'), { recursive: true });
      const { child, url } = await environment.startService(['run'], cwd);
      const backfill = (yes: boolean): Promise<unknown> =>
        name === 'HTTP'
          ? sendRequest(`${url}/v1/backfill`, { chat: chat.id, yes })
          : runCommand(cwd, 'backfill', String(chat.id), yes ? '--yes' : '--dry-run');
      const idleLatencies = (await collectSamples(40, measureLivePost)).slice(10);

      const title = `Backfill of 100,000 posts to three accounts, by ${name}`;
      const estimateMs = getMedian(await collectSamples(3, () => measureMs(() => backfill(false))));
      reportSeconds(`${title}: estimate`, estimateMs, TARGET_SECONDS.estimate);

      const queueing = measureMs(() => backfill(true));
      const isQueued = queueing.then(() => true);
      const latencies: number[] = [];
      while (!(await Promise.race([isQueued, sleep(LIVE_POST_INTERVAL_MS, false)])))
        latencies.push(await measureLivePost());
      reportSeconds(`${title}: queueing`, await queueing, TARGET_SECONDS.queueing);
      report({
        title: `${title}: a live post meanwhile`,
        result: `${formatLatencies(latencies)}; without a backfill: ${formatLatencies(idleLatencies)}`,
      });
      await stopProcess(child);
    }
  });
}

const formatLatencies = (values: number[]): string =>
  `median ${formatNumber(getMedian(values))} ms, maximum ${formatNumber(getPercentile(values, 1))} ms`;
