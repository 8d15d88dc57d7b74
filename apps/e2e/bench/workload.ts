import { setTimeout as sleep } from 'node:timers/promises';
import { createImage } from '@tgmirror/sandbox';
import { Corpus } from './corpus.ts';
import type { BenchmarkEnvironment } from './environment.ts';
import { measureMs, measureRate } from './measurement.ts';

export const corpus: Corpus = new Corpus();

const baseImage = await createImage({ width: 1280, height: 960 });
let photoCount = 0;

/** Returns a photo of 100 kB, which is typical for Telegram. Padding after the image data makes each file unique. */
export const createPhoto = (): Buffer =>
  Buffer.concat([baseImage, Buffer.alloc(100_000 - baseImage.length, `${photoCount++} `)]);

export interface Burst {
  /** The number of posts in each channel. */
  postCount: number;
  /** Every nth post has a photo. Default: none has. */
  photoInterval?: number;
}

export const ROUND_TRIP_MS = 50;

export const BACKLOG_WORKLOAD = {
  options: { channelCount: 8, latencyMs: ROUND_TRIP_MS },
  burst: { postCount: 120, photoInterval: 3 },
};

export const SATURATION_WORKLOAD = { options: { channelCount: 32 }, burst: { postCount: 200 } };

export const FLEET_SIZES = [
  { label: '3 accounts', options: { channelCount: 1 } },
  { label: '1,000 accounts', options: { channelCount: 1000, isSingleAccount: true } },
];

/** Posts in every channel, and returns the number of publications that this causes. */
export function postBurst(
  { routes, accounts }: BenchmarkEnvironment,
  { postCount, photoInterval = Infinity }: Burst,
): number {
  for (let index = 1; index <= postCount; index++) {
    for (const { from } of routes)
      from.post({ text: corpus.generatePost(), photo: index % photoInterval ? undefined : createPhoto() });
  }
  return postCount * accounts.length;
}

/** Returns publications per second, from the burst's arrival in Telegram until its last post is on the networks. */
export async function measureBurstRate(environment: BenchmarkEnvironment, burst: Burst): Promise<number> {
  const writeCountBefore = environment.countWrites();
  const publicationCount = postBurst(environment, burst);
  return measureRate(publicationCount, () => environment.waitForWrites(writeCountBefore + publicationCount));
}

/** Returns the milliseconds from `sendPost` in an idle channel until all three networks have the post. */
export async function measureLatency(environment: BenchmarkEnvironment, sendPost: () => unknown): Promise<number> {
  const { sandbox } = environment;
  await sleep(2 * sandbox.latencyMs + 20 * (1 + Math.random()));
  const expectedCount = environment.countWrites() + 3;
  return measureMs(() => Promise.all([sendPost(), sandbox.waitFor(() => environment.countWrites() >= expectedCount)]));
}
