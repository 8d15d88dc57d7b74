import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { BenchmarkEnvironment, stopProcess } from './environment.ts';
import { checkMaximum, collectSamples, formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { BIN_PATH, getCpuTimeMs, runCommand, sendRequest } from './product.ts';
import { FLEET_SIZES } from './workload.ts';

const SAMPLE_COUNT = 3;
const MAX_SMALL_FLEET_STARTUP_MS = 1000;

/** A process that uses less CPU time than this in `IDLE_WINDOW_MS` has finished logging in to its accounts. */
const IDLE_CPU_MS = 30;
const IDLE_WINDOW_MS = 500;

const formatMedian = (samples: number[]): string => `${formatNumber(getMedian(samples))} ms`;

/** Times what reads the configuration file: the start of `run`, a reload, and the edit of a route. */
export async function benchmarkReload(report: Reporter): Promise<void> {
  for (const { label, options } of FLEET_SIZES) {
    await BenchmarkEnvironment.use(options, async (environment) => {
      const { directory, config } = environment;
      const writeFooter = (footer: string): void => {
        const routes = config.routes?.map((route, index) => (index === 0 ? { ...route, footer } : route));
        writeFileSync(join(directory, 'tgmirror.yaml'), stringify({ ...config, routes }));
      };
      writeFooter('Start');
      const firstStartMs = await measureStartup(environment);
      const { child, url } = await environment.startService(['run']);
      for (let cpuTimeMs = -Infinity; getCpuTimeMs(child) - cpuTimeMs >= IDLE_CPU_MS; await sleep(IDLE_WINDOW_MS)) {
        cpuTimeMs = getCpuTimeMs(child);
      }

      let editCount = 0;
      const createFooter = (): string => `Edit ${++editCount}`;
      const editFile = (): void => writeFooter(createFooter());
      const changes: Record<string, { prepare?(): void; apply(): Promise<unknown> }> = {
        '`reload` by command': { prepare: editFile, apply: () => runCommand(directory, 'reload') },
        '`reload` over HTTP': { prepare: editFile, apply: () => sendRequest(`${url}/v1/reload`, {}) },
        "`routes.update` over HTTP, as the console's Save": {
          apply: () =>
            sendRequest(`${url}/v1/routes/update`, { route: '@channel_0', keys: { footer: createFooter() } }),
        },
      };
      for (const [name, { prepare, apply }] of Object.entries(changes)) {
        const samples = await collectSamples(SAMPLE_COUNT, () => {
          prepare?.();
          return measureWithStall(url, apply);
        });
        const [durations, stalls] = [
          samples.map(({ durationMs }) => durationMs),
          samples.map(({ stallMs }) => stallMs),
        ];
        report({
          title: `${name}, with ${label}`,
          result: `${formatMedian(durations)}; the daemon's slowest response meanwhile: ${formatMedian(stalls)}`,
        });
      }

      await stopProcess(child);
      const restarts = await collectSamples(SAMPLE_COUNT, () => measureStartup(environment));
      report({
        title: `\`run\` with ${label}, until its first poll`,
        result: `${formatMedian(restarts)}; with a new data directory: ${formatMedian([firstStartMs])}`,
        ...(options.channelCount === 1 && checkMaximum(getMedian(restarts), MAX_SMALL_FLEET_STARTUP_MS, ' ms')),
      });
    });
  }
}

async function measureStartup(environment: BenchmarkEnvironment): Promise<number> {
  const { telegram } = environment.sandbox;
  telegram.logRequests = true;
  telegram.requests.length = 0;
  const child = environment.spawn([BIN_PATH, 'run']);
  const ms = await measureMs(async () => {
    while (!telegram.requests.some(({ operation }) => operation === 'getUpdates')) {
      if (child.exitCode !== null) throw new Error(`tgmirror run exited:\n${environment.readLog()}`);
      await sleep(2);
    }
  });
  await stopProcess(child);
  return ms;
}

/** `stallMs` is the longest health check of the daemon at `url` while `callback` runs. */
async function measureWithStall(
  url: string,
  callback: () => Promise<unknown>,
): Promise<{ durationMs: number; stallMs: number }> {
  const duration = measureMs(callback);
  const isFinished = duration.then(() => true);
  let stallMs = 0;
  do stallMs = Math.max(stallMs, await measureMs(() => sendRequest(`${url}/healthz`)));
  while (!(await Promise.race([isFinished, sleep(5, false)])));
  return { durationMs: await duration, stallMs };
}
