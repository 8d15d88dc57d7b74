import { startRedis } from '@tgmirror/queue/testing';
import { BenchmarkEnvironment, type BenchmarkOptions } from './environment.ts';
import { checkMinimum, formatNumber, type Reporter } from './measurement.ts';
import { getCpuTimeMs } from './product.ts';
import { type Burst, measureBurstRate, SATURATION_WORKLOAD } from './workload.ts';

/** The number of accounts that one worker serves concurrently on each network. */
const CONCURRENCY = 4;

/** Measures `workerCount` remote workers that reach the store over HTTP, with a daemon that has no mirror role. */
async function measureRemoteWorkers(workerCount: number, options: BenchmarkOptions, burst: Burst) {
  const redis = await startRedis();
  const config = { ...options.config, redis_url: redis.url };
  return BenchmarkEnvironment.use({ ...options, config }, async (environment) => {
    const daemon = await environment.startService(['run', '--roles', 'poll,ingest,albums']);
    for (let index = 0; index < workerCount; index++) {
      await environment.startService(['worker', '--store', daemon.url], environment.writeConfig({}, `worker-${index}`));
    }
    await measureBurstRate(environment, { postCount: Math.ceil(burst.postCount / 10) });
    const [cpuTimeBefore, writesBefore] = [getCpuTimeMs(daemon.child), environment.countWrites()];
    const rate = await measureBurstRate(environment, burst);
    environment.verifyTimelines();
    return {
      rate,
      daemonCpuMs: (getCpuTimeMs(daemon.child) - cpuTimeBefore) / (environment.countWrites() - writesBefore),
    };
  }).finally(() => redis.stop());
}

export async function benchmarkFleet(report: Reporter): Promise<void> {
  const options = { channelCount: 32, latencyMs: 200, config: { worker: { concurrency: CONCURRENCY } } };
  const rates: number[] = [];
  // The backlog is proportional to the worker count, so that ramp-up and tail have the same weight in each run.
  for (const workerCount of [1, 2, 4])
    rates.push((await measureRemoteWorkers(workerCount, options, { postCount: 30 * workerCount })).rate);
  const speedup = (rates[2] ?? 0) / (rates[0] ?? 1);
  report({
    title: `1, 2 and 4 remote workers of concurrency ${CONCURRENCY}, 200 ms round trips`,
    result: `${formatNumber(speedup)}×: ${rates.map((rate) => `${formatNumber(rate)}/s`).join(', ')}`,
    ...checkMinimum(speedup, 3.5, '×'),
  });

  const { rate, daemonCpuMs } = await measureRemoteWorkers(1, SATURATION_WORKLOAD.options, SATURATION_WORKLOAD.burst);
  report({
    title: "The daemon's limit: flat out through one remote worker",
    result: `${formatNumber(rate)}/s here; at ${formatNumber(daemonCpuMs)} ms a publication, the daemon's core is saturated at ${formatNumber(1000 / daemonCpuMs)}/s`,
  });
}
