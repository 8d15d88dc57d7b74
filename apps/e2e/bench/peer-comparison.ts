import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { BenchmarkEnvironment, type BenchmarkOptions } from './environment.ts';
import {
  checkMaximum,
  checkMinimum,
  collectSamples,
  formatNumber,
  getMedian,
  getPercentile,
  type Reporter,
} from './measurement.ts';
import { resolveFromRoot } from './product.ts';
import {
  BACKLOG_WORKLOAD,
  type Burst,
  corpus,
  createPhoto,
  measureBurstRate,
  measureLatency,
  ROUND_TRIP_MS,
  SATURATION_WORKLOAD,
} from './workload.ts';

const ROUND_COUNT = 3;
const ALBUM_DEBOUNCE_MS = 2000;

const PROGRAMS = {
  product: (environment: BenchmarkEnvironment) => environment.startService(['run']),
  peer: (environment: BenchmarkEnvironment) => environment.spawn([resolveFromRoot('infra/peer/bridge.js')]),
};

interface ProgramResult {
  samples: number[];
  /** Requests to the three networks for each post. */
  requestsPerPost: number;
}

/** Runs `measure` alternately against tgmirror and the peer, each time in a new process after the `warmUp` burst. */
async function compareWithPeer(
  options: BenchmarkOptions,
  warmUp: Burst,
  measure: (environment: BenchmarkEnvironment) => Promise<number[]>,
) {
  const results: Record<keyof typeof PROGRAMS, ProgramResult> = {
    product: { samples: [], requestsPerPost: 0 },
    peer: { samples: [], requestsPerPost: 0 },
  };
  for (let roundIndex = 0; roundIndex < ROUND_COUNT; roundIndex++) {
    for (const name of ['product', 'peer'] as const) {
      await BenchmarkEnvironment.use(options, async (environment) => {
        await PROGRAMS[name](environment);
        await measureBurstRate(environment, warmUp);
        const [requestsBefore, writesBefore] = [environment.requestCount, environment.countWrites()];
        results[name].samples.push(...(await measure(environment)));
        results[name].requestsPerPost =
          ((environment.requestCount - requestsBefore) / (environment.countWrites() - writesBefore)) * 3;
        environment.verifyTimelines();
      });
    }
  }
  const { product, peer } = results;
  const [productMedian, peerMedian] = [getMedian(product.samples), getMedian(peer.samples)];
  const formatComparison = (unit: string): string =>
    `${formatNumber(productMedian)}${unit} against ${formatNumber(peerMedian)}${unit} ` +
    `(${formatNumber(product.requestsPerPost)} and ${formatNumber(peer.requestsPerPost)} requests a post)`;
  return { productMedian, peerMedian, formatComparison, samples: product.samples };
}

async function compareRates(
  report: Reporter,
  title: string,
  targetRatio: number,
  options: BenchmarkOptions,
  burst: Burst,
) {
  const warmUp = { ...burst, postCount: burst.postCount / 10 };
  const { productMedian, peerMedian, formatComparison } = await compareWithPeer(
    options,
    warmUp,
    async (environment) => [await measureBurstRate(environment, burst)],
  );
  report({
    title,
    result: `${formatNumber(productMedian / peerMedian)}×: ${formatComparison('/s')}`,
    ...checkMinimum(productMedian / peerMedian, targetRatio, '×'),
  });
}

export function installPeer(): void {
  if (existsSync(resolveFromRoot('infra/peer/node_modules'))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: resolveFromRoot('infra/peer') });
}

export function benchmarkBacklog(report: Reporter): Promise<void> {
  const title = 'Backlog: 8 channels, a third with a photo, 50 ms round trips';
  return compareRates(report, title, 3, BACKLOG_WORKLOAD.options, BACKLOG_WORKLOAD.burst);
}

export function benchmarkSaturation(report: Reporter): Promise<void> {
  return compareRates(
    report,
    'Flat out: 32 channels, text, no delay',
    2,
    SATURATION_WORKLOAD.options,
    SATURATION_WORKLOAD.burst,
  );
}

export async function benchmarkSinglePost(report: Reporter): Promise<void> {
  const { productMedian, peerMedian, formatComparison, samples } = await compareWithPeer(
    { channelCount: 1, latencyMs: ROUND_TRIP_MS },
    { postCount: 10 },
    (environment) =>
      collectSamples(70, () =>
        measureLatency(environment, () => environment.routes[0]?.from.post(corpus.generatePost())),
      ),
  );
  const overheadRatio = (productMedian - ROUND_TRIP_MS) / (peerMedian - ROUND_TRIP_MS);
  const p99Ms = getPercentile(samples, 0.99);
  const result = `${formatNumber(overheadRatio)} of the peer's added time: ${formatComparison(' ms')}`;
  report({ title: 'One text post, idle, 50 ms round trips', result, ...checkMaximum(overheadRatio, 0.125, '') });
  report({
    title: 'The same, 99th percentile',
    result: `${formatNumber(p99Ms)} ms`,
    ...checkMaximum(p99Ms, 80, ' ms'),
  });
}

export async function benchmarkAlbum(report: Reporter): Promise<void> {
  const createAlbumParts = () =>
    [0, 1, 2, 3].map((index) => ({ photo: createPhoto(), text: index === 0 ? corpus.generatePost() : undefined }));
  const { productMedian, peerMedian, formatComparison } = await compareWithPeer(
    { channelCount: 1, latencyMs: ROUND_TRIP_MS },
    { postCount: 6, photoInterval: 1 },
    (environment) =>
      collectSamples(
        3,
        async () =>
          (await measureLatency(environment, () => environment.routes[0]?.from.postAlbum(createAlbumParts()))) -
          ALBUM_DEBOUNCE_MS,
      ),
  );
  const title = 'A four-photo album, less its 2 s debounce';
  report({
    title,
    result: `${formatNumber(peerMedian / productMedian)}×: ${formatComparison(' ms')}`,
    ...checkMinimum(peerMedian / productMedian, 2, '×'),
  });
}
