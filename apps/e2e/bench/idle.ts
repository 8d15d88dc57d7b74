import { setTimeout as sleep } from 'node:timers/promises';
import { BenchmarkEnvironment } from './environment.ts';
import { checkMaximum, collectSamples, formatNumber, type Reporter } from './measurement.ts';
import { getCpuTimeMs, getMemoryMb } from './product.ts';
import { FLEET_SIZES, measureBurstRate, SATURATION_WORKLOAD } from './workload.ts';

/** Long enough for V8 to release the memory that startup or a burst has allocated. */
const GC_DELAY_MS = 45_000;
const SAMPLE_DURATION_MS = 30_000;
const POST_COUNT = 100_000;
const MAX_SMALL_FLEET_MB = 140;

/** The services run side by side, since an idle one takes no CPU time from another. */
export async function benchmarkIdle(report: Reporter): Promise<void> {
  await Promise.all(
    FLEET_SIZES.map(({ label, options }) =>
      BenchmarkEnvironment.use(options, async (environment) => {
        const { child } = await environment.startService(['run']);
        await sleep(GC_DELAY_MS);
        const cpuTimeBefore = getCpuTimeMs(child);
        await sleep(SAMPLE_DURATION_MS);
        const cpuPercentage = (100 * (getCpuTimeMs(child) - cpuTimeBefore)) / SAMPLE_DURATION_MS;
        const memoryMb = getMemoryMb(child);
        report({
          title: `\`run\` with ${label}, idle: memory`,
          result: `${formatNumber(memoryMb)} MB`,
          ...(options.channelCount === 1 && checkMaximum(memoryMb, MAX_SMALL_FLEET_MB, ' MB')),
        });
        report({
          title: `\`run\` with ${label}, idle: share of a core`,
          result: `${formatNumber(cpuPercentage)}%`,
          ...checkMaximum(cpuPercentage, 1, '%'),
        });
      }),
    ),
  );
}

export async function benchmarkMemoryGrowth(report: Reporter): Promise<void> {
  await BenchmarkEnvironment.use(SATURATION_WORKLOAD.options, async (environment) => {
    const { child } = await environment.startService(['run']);
    const measureIdleMemoryAfter = async (postCount: number): Promise<number> => {
      const { burst } = SATURATION_WORKLOAD;
      await collectSamples(Math.ceil(postCount / burst.postCount / environment.routes.length), () =>
        measureBurstRate(environment, burst),
      );
      await sleep(GC_DELAY_MS);
      return getMemoryMb(child);
    };
    const [warmMb, finalMb] = [await measureIdleMemoryAfter(POST_COUNT / 5), await measureIdleMemoryAfter(POST_COUNT)];
    environment.verifyTimelines();
    const growthPercentage = 100 * (finalMb / warmMb - 1);
    const result = `${formatNumber(growthPercentage)}%: ${formatNumber(warmMb)} MB after the first 20,000, then ${formatNumber(finalMb)} MB`;
    report({
      title: 'Growth of memory over 100,000 posts to three accounts',
      result,
      ...checkMaximum(growthPercentage, 5, '%'),
    });
  });
}
