import { setTimeout as sleep } from 'node:timers/promises';
import { BenchmarkEnvironment } from './environment.ts';
import { seedFinishedPublications } from './history.ts';
import { checkMinimum, collectSamples, formatNumber, getMedian, measureRate, type Reporter } from './measurement.ts';
import { withLibrary } from './product.ts';
import { measureBurstRate, postBurst, SATURATION_WORKLOAD } from './workload.ts';

const ROUND_COUNT = 3;
const BACKLOG_SIZE = 100_000;

/** The number of publications that are timed, after a warm-up of a tenth as many. */
const SAMPLE_SIZE = 18_000;

function measureSaturationRate(seedStore?: (environment: BenchmarkEnvironment) => Promise<unknown>): Promise<number> {
  return BenchmarkEnvironment.use(SATURATION_WORKLOAD.options, async (environment) => {
    await seedStore?.(environment);
    await environment.startService(['run']);
    await measureBurstRate(environment, { postCount: SATURATION_WORKLOAD.burst.postCount / 10 });
    const rates = await collectSamples(ROUND_COUNT, () => measureBurstRate(environment, SATURATION_WORKLOAD.burst));
    environment.verifyTimelines();
    return getMedian(rates);
  });
}

/** Returns the rate of a worker that starts with the sample and `backlogSize` further publications waiting. */
function measureRateWithBacklog(backlogSize: number): Promise<number> {
  return BenchmarkEnvironment.use(SATURATION_WORKLOAD.options, async (environment) => {
    await environment.startService(['run', '--roles', 'poll,ingest']);
    const publicationCount = postBurst(environment, {
      postCount: Math.ceil((SAMPLE_SIZE * 1.2 + backlogSize) / environment.accounts.length),
    });
    await withLibrary(environment.directory, async ({ call }) => {
      const countWaiting = async (): Promise<number> =>
        (await call('accounts.list', {})).reduce((sum, { publications }) => sum + publications.waiting, 0);
      while ((await countWaiting()) < publicationCount) await sleep(500);
    });
    await environment.startService(['worker', '--roles', 'mirror']);
    await environment.waitForWrites(SAMPLE_SIZE / 10);
    return measureRate(SAMPLE_SIZE, () => environment.waitForWrites(environment.countWrites() + SAMPLE_SIZE));
  });
}

export async function benchmarkFullStore(report: Reporter): Promise<void> {
  const reportRatio = (title: string, emptyStoreRate: number, fullStoreRate: number): void => {
    const percentage = (100 * fullStoreRate) / emptyStoreRate;
    report({
      title,
      result: `${formatNumber(percentage)}%: ${formatNumber(fullStoreRate)}/s against ${formatNumber(emptyStoreRate)}/s`,
      ...checkMinimum(percentage, 80, '%'),
    });
  };
  reportRatio(
    'Flat out after 1,000,000 finished publications',
    await measureSaturationRate(),
    await measureSaturationRate(seedFinishedPublications),
  );
  const measureMedianRate = async (backlogSize: number): Promise<number> =>
    getMedian(await collectSamples(ROUND_COUNT, () => measureRateWithBacklog(backlogSize)));
  reportRatio(
    'Publishing with 100,000 more waiting',
    await measureMedianRate(0),
    await measureMedianRate(BACKLOG_SIZE),
  );
}
