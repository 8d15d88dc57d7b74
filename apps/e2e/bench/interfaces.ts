import { startRedis } from '@tgmirror/queue/testing';
import { PROVIDER_NAMES } from '@tgmirror/runtime';
import type { Message } from '@tgmirror/telegram';
import type { Tgmirror } from 'tgmirror';
import type { Producer } from 'tgmirror/producer';
import { BenchmarkEnvironment } from './environment.ts';
import { collectSamples, formatNumber, getMedian, measureRate, type Reporter } from './measurement.ts';
import { importBuiltModule, sendRequest, withLibrary } from './product.ts';
import { corpus, measureLatency, SATURATION_WORKLOAD } from './workload.ts';

/** Submits one chat's messages, oldest first. */
type SubmitMessages = (messages: Message[]) => Promise<unknown>;

const LATENCY_SAMPLE_COUNT = 21;
const POSTS_PER_CHANNEL = 100;

async function forEachSequentially<T>(items: T[], callback: (item: T) => Promise<unknown>): Promise<void> {
  for (const item of items) await callback(item);
}

/** Measures each interface through which another program's bot can submit its posts. */
export async function benchmarkInterfaces(report: Reporter): Promise<void> {
  const redis = await startRedis();
  const { Producer: BuiltProducer } = await importBuiltModule<{ Producer: typeof Producer }>('producer.js');
  const producer = new BuiltProducer({ redisUrl: redis.url });
  const config = { redis_url: redis.url, telegram: { intake: 'external' } } as const;

  const createSubmitters = (url: string, { call }: Tgmirror): Record<string, SubmitMessages> => ({
    '`POST /v1/updates?mirror=true`': (messages) => sendRequest(`${url}/v1/updates?mirror=true`, messages),
    'the typed producer': (messages) =>
      forEachSequentially(messages, (message) =>
        Promise.all(PROVIDER_NAMES.map((name) => producer.mirror(name, { message }))),
      ),
    'actions over HTTP': (messages) =>
      forEachSequentially(messages, (message) =>
        Promise.all(
          PROVIDER_NAMES.map((name) => sendRequest(`${url}/v1/actions/${name}.mirror_telegram_message`, { message })),
        ),
      ),
    'actions in the library': (messages) =>
      forEachSequentially(messages, (message) =>
        Promise.all(PROVIDER_NAMES.map((name) => call(`${name}.mirror_telegram_message`, { message: { ...message } }))),
      ),
  });

  await BenchmarkEnvironment.use({ ...SATURATION_WORKLOAD.options, config }, async (environment) => {
    const { url } = await environment.startService(['run']);
    await withLibrary(environment.directory, async (library) => {
      for (const [name, submit] of Object.entries(createSubmitters(url, library)))
        await measureInterface(report, environment, name, submit);
    });
    environment.verifyTimelines();
  }).finally(async () => {
    await producer.close();
    await redis.stop();
  });
}

async function measureInterface(
  report: Reporter,
  environment: BenchmarkEnvironment,
  name: string,
  submit: SubmitMessages,
): Promise<void> {
  const postInEveryChannel = (postCount: number): Message[][] =>
    environment.routes.map(({ from }) => Array.from({ length: postCount }, () => from.post(corpus.generatePost())));
  const measureBulkRate = async (postCount: number): Promise<number> => {
    const publicationCount = postCount * environment.accounts.length;
    const [messagesByChat, expectedCount] = [
      postInEveryChannel(postCount),
      environment.countWrites() + publicationCount,
    ];
    return measureRate(publicationCount, () =>
      Promise.all([...messagesByChat.map(submit), environment.waitForWrites(expectedCount)]),
    );
  };
  await measureBulkRate(POSTS_PER_CHANNEL / 10);
  const rate = await measureBulkRate(POSTS_PER_CHANNEL);
  const latencies = await collectSamples(LATENCY_SAMPLE_COUNT, () =>
    measureLatency(environment, () =>
      submit(environment.routes.slice(0, 1).map(({ from }) => from.post(corpus.generatePost()))),
    ),
  );
  report({
    title: `Submitting posts by ${name}, no delay`,
    result: `${formatNumber(getMedian(latencies))} ms for one post to all three; ${formatNumber(rate)} publications/s from 32 channels`,
  });
}
