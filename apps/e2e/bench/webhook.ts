import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { BenchmarkEnvironment } from './environment.ts';
import { createHistoryUpdate } from './history.ts';
import { formatNumber, getMedian, getPercentile, measureMs, type Reporter } from './measurement.ts';
import { getCpuTimeMs, withLibrary } from './product.ts';

const SECRET = 'bench-secret-0123456789';
const WARM_UP = { connectionCount: 4, updateCount: 1000 };
/** Telegram's default is 40 connections. */
const LOADS = [
  { connectionCount: 1, updateCount: 2000 },
  { connectionCount: 40, updateCount: 15_000 },
];
const INBOX_POLL_MS = 20;

/** Delivers one update in each request, for routed channels. Their accounts are paused, so nothing is published. */
export function benchmarkWebhook(report: Reporter): Promise<void> {
  const config = { telegram: { intake: 'webhook', webhook_secret: SECRET } } as const;
  return BenchmarkEnvironment.use({ channelCount: 40, config }, (environment) =>
    withLibrary(environment.directory, async ({ call }) => {
      await Promise.all(environment.accounts.map(({ name }) => call('accounts.pause', { account: name })));
      const { child, url } = await environment.startService(['run']);
      let nextIndex = 0;
      for (const load of [WARM_UP, ...LOADS]) {
        const { connectionCount, updateCount } = load;
        const bodies = Array.from({ length: updateCount }, () =>
          JSON.stringify(createHistoryUpdate(environment, nextIndex++)),
        );
        const [startTime, startCpuMs] = [performance.now(), getCpuTimeMs(child)];
        const getRate = (): string => formatNumber((updateCount / (performance.now() - startTime)) * 1000);
        const responseTimesMs = await deliverUpdates(url, bodies, connectionCount);
        const acknowledgedRate = getRate();
        while ((await call('status', {})).inbox.waiting > 0) await sleep(INBOX_POLL_MS);
        if (load === WARM_UP) continue;
        report({
          title: `Webhook intake of ${formatNumber(updateCount)} updates, ${connectionCount} at a time`,
          result:
            `${acknowledgedRate}/s acknowledged, ${getRate()}/s stored and planned for three accounts; ` +
            `response in ${formatNumber(getMedian(responseTimesMs))} ms, ` +
            `${formatNumber(getPercentile(responseTimesMs, 0.99))} ms at the 99th percentile; ` +
            `${formatNumber((getCpuTimeMs(child) - startCpuMs) / updateCount)} ms of processor time for each`,
        });
      }
    }),
  );
}

/** Returns the response time of each request in milliseconds. Throws unless all are acknowledged. */
async function deliverUpdates(url: string, bodies: string[], connectionCount: number): Promise<number[]> {
  const pool = new Pool(url, { connections: connectionCount });
  const headers = { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': SECRET };
  const deliverUpdate = async (body: string): Promise<void> => {
    const response = await pool.request({ path: '/telegram/webhook', method: 'POST', headers, body });
    const text = await response.body.text();
    if (response.statusCode !== 200) throw new Error(`The webhook responded with HTTP ${response.statusCode}: ${text}`);
  };
  const remainingBodies = bodies.values();
  const responseTimesMs: number[] = [];
  const runConnection = async (): Promise<void> => {
    for (const body of remainingBodies) responseTimesMs.push(await measureMs(() => deliverUpdate(body)));
  };
  await Promise.all(Array.from({ length: connectionCount }, runConnection)).finally(() => pool.close());
  return responseTimesMs;
}
