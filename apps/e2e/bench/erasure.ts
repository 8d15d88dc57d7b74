import { cpSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY } from '@tgmirror/base';
import { BenchmarkEnvironment, stopProcess } from './environment.ts';
import { seedFinishedPublications } from './history.ts';
import { formatNumber, measureMs, type Reporter } from './measurement.ts';
import { createCallers, type OperationCall } from './operation-timer.ts';
import { runCommand, sendRequest, withLibrary } from './product.ts';
import { loadRealPosts } from './real-posts.ts';

const MESSAGE_COUNTS = [100, 10_000];
const WRITE_INTERVAL_MS = 50;

const ERASURE_CASES: [operation: 'prune' | 'forget', OperationCall][] = [
  ['prune', { input: {}, args: [] }],
  ['forget', { input: { sender: 1, yes: true }, args: ['--sender', '1', '--yes'] }],
  ['forget', { input: { chat: '@channel_0', yes: true }, args: ['--chat', '@channel_0', '--yes'] }],
];

/** Runs `callback` on a small and on a large store, each with real posts of 40 days ago in two channels. */
async function forEachStore(
  callback: (environment: BenchmarkEnvironment, size: string) => Promise<void>,
): Promise<void> {
  const posts = loadRealPosts();
  for (const messageCount of MESSAGE_COUNTS) {
    await BenchmarkEnvironment.use({ channelCount: 2 }, async (environment) => {
      await seedFinishedPublications(environment, messageCount, { posts, ageMs: 40 * DAY });
      const megabytes = statSync(join(environment.directory, 'data/tgmirror.db')).size / 1e6;
      await callback(environment, `${messageCount} real posts on three networks (${formatNumber(megabytes)} MB)`);
    });
  }
}

/** Times each operation through each interface, on a new copy of the store, while a daemon keeps writing to it. */
export function benchmarkErasure(report: Reporter): Promise<void> {
  return forEachStore(async (environment, size) => {
    const { directory } = environment;
    const [dataDirectory, seedDirectory] = [join(directory, 'data'), join(directory, 'seed')];
    cpSync(dataDirectory, seedDirectory, { recursive: true });
    environment.writeConfig({ retention: { message_days: 30 } });
    for (const [operation, call] of ERASURE_CASES) {
      const results: string[] = [];
      for (const name of ['command', 'library', 'HTTP'] as const) {
        rmSync(dataDirectory, { recursive: true });
        cpSync(seedDirectory, dataDirectory, { recursive: true });
        const { child, url } = await environment.startService(['daemon']);
        await withLibrary(directory, async (library) => {
          const running = measureMs(() => createCallers(directory, url, library)[name](operation, call));
          const longestWriteMs = name === 'library' ? undefined : await measureLongestWriteMs(url, running);
          const delay = longestWriteMs ? ` (another write took up to ${formatNumber(longestWriteMs)} ms)` : '';
          results.push(`${name} ${formatNumber(await running)} ms${delay}`);
        });
        await stopProcess(child);
      }
      report({ title: `\`${[operation, ...call.args].join(' ')}\`, with ${size}`, result: results.join(', ') });
    }
  });
}

/** Writes through the daemon at `url` until `operation` settles, and returns the duration of the slowest write. */
async function measureLongestWriteMs(url: string, operation: Promise<unknown>): Promise<number> {
  const finished = Promise.allSettled([operation]);
  let longestMs = 0;
  do {
    const durationMs = await measureMs(() => sendRequest(`${url}/v1/accounts/pause`, { account: 'sky1' }));
    longestMs = Math.max(longestMs, durationMs);
  } while (!(await Promise.race([finished, sleep(WRITE_INTERVAL_MS)])));
  return longestMs;
}

/** `backup` and `restore` exist only as commands. */
export function benchmarkRestore(report: Reporter): Promise<void> {
  return forEachStore(async ({ directory }, size) => {
    for (const command of ['backup', 'restore']) {
      const durationMs = await measureMs(() => runCommand(directory, command, 'backup.db'));
      report({ title: `\`${command}\`, with ${size}`, result: `${formatNumber(durationMs)} ms` });
    }
  });
}
