import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { BenchmarkEnvironment, stopProcess } from './environment.ts';
import { createHistoryUpdate, pauseAccounts } from './history.ts';
import { collectSamples, formatNumber, getMedian, measureMs, measureRate, type Reporter } from './measurement.ts';
import { sendRequest, withLibrary } from './product.ts';
import { loadRealPosts } from './real-posts.ts';

const POST_COUNT = 5000;
const EVENT_COUNT = 3 * POST_COUNT;
const SECRET = `whsec_${Buffer.alloc(32).toString('base64')}`;
const TIMEOUT_MS = 60_000;

/** Counts the events that one receiver gets. */
class EventCounter extends EventEmitter {
  #remainingCount = 0;

  readonly record = (): void => {
    if (--this.#remainingCount === 0) this.emit('complete');
  };

  waitForEvents(count: number): Promise<unknown> {
    this.#remainingCount = count;
    return once(this, 'complete', { signal: AbortSignal.timeout(TIMEOUT_MS) });
  }
}

/** Times a backlog of events and a single event, to a URL and to a listener in the library. */
export async function benchmarkEvents(report: Reporter): Promise<void> {
  const posts = loadRealPosts();
  const counter = new EventCounter();
  await using server = createServer((request, response) =>
    request.resume().on('end', () => response.end(counter.record)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const types = ['publication.waiting' as const];
  const events = [{ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, secret: SECRET, types }];
  await BenchmarkEnvironment.use({ channelCount: 1, config: { events } }, async (environment) => {
    let postCount = 0;
    const createUpdate = (): object => createHistoryUpdate(environment, postCount++, { posts });
    const reportReceiver = async (
      name: string,
      rate: number,
      ingest: (update: object) => Promise<unknown>,
    ): Promise<void> => {
      const latencies = await collectSamples(15, async () => {
        await sleep(100 * Math.random());
        return measureMs(() => Promise.all([counter.waitForEvents(3), ingest(createUpdate())]));
      });
      const latency = `${formatNumber(getMedian(latencies))} ms from ingesting one post to its three events`;
      report({
        title: `Events to ${name}`,
        result: `${formatNumber(rate)}/s on a backlog of ${EVENT_COUNT}; ${latency}`,
      });
    };

    await pauseAccounts(environment);
    await withLibrary(environment.directory, async ({ call, subscribe }) => {
      const ingest = (updates: unknown): Promise<unknown> => call('ingest', { updates, mirror: true });
      const options = { name: 'bench', types };
      await (await subscribe(counter.record, options)).close();
      await ingest(Array.from({ length: POST_COUNT }, createUpdate));
      const [delivered, subscription] = [counter.waitForEvents(EVENT_COUNT), subscribe(counter.record, options)];
      await reportReceiver('a listener in the library', await measureRate(EVENT_COUNT, () => delivered), ingest);
      await (await subscription).close();
    });

    const delivered = counter.waitForEvents(3 * postCount);
    const [service] = await Promise.all([environment.startService(['daemon']), once(server, 'request')]);
    const rate = await measureRate(3 * postCount, () => delivered);
    await reportReceiver('a URL', rate, (update) => sendRequest(`${service.url}/v1/updates?mirror=true`, update));
    await stopProcess(service.child);
  });
}
