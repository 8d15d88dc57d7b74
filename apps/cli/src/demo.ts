import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger, getErrorCode, MINUTE, NO_PROXY_VALUE, UserError } from '@tgmirror/base';
import { CONFIG_FILE, loadConfig } from '@tgmirror/config';
import type { OperationResult } from '@tgmirror/operations';
import { loadOrCreateHttpToken, PROVIDERS, QUEUE_NAMES, type Runtime } from '@tgmirror/runtime';
import {
  createSampleHistory,
  createSandboxConfig,
  DemoChannel,
  type FakeAccount,
  OffsetClock,
  postRuleSamples,
  postSamples,
  SAMPLE_RULES,
  type Sandbox,
  startConsoleProxy,
  startDemoPage,
  startSandbox,
} from '@tgmirror/sandbox';
import { formatRef, type Message } from '@tgmirror/telegram';
import { replayHistory } from './demo/history.ts';
import { createLocalProviders } from './demo/local-providers.ts';
import { closeResource, startLocalService, withResources } from './service.ts';

const POLL_INTERVAL_MS = 50;
const PUBLISH_TIMEOUT_MS = MINUTE;
const MAX_PUBLICATIONS = 10_000;

/** In the order of the sandbox's networks. */
const ACCOUNT_NAMES = ['sky', 'toot', 'bird', 'club'];

export interface Demo extends AsyncDisposable {
  /** The --json output of `tgmirror demo`. */
  info: { url: string; operator_url: string; config: string; queue: string };
  /** Posts the samples to the fake channel, with a pause after each. */
  postSamples(): Promise<unknown>;
  /**
   * Posts only the samples that every network publishes, without pauses.
   * Resolves to their publications, oldest first, once none is waiting.
   */
  publishSamples(signal: AbortSignal): Promise<OperationResult<'publications.list'>>;
}

export interface DemoOptions {
  port: number | undefined;
  /** Whether the channel starts with a corrected post and a deleted one. */
  hasHistory: boolean;
}

/** Runs tgmirror against fake servers, in a temporary directory. Does not read the user's configuration. */
export async function startDemo({ port, hasHistory }: DemoOptions): Promise<Demo> {
  await using cleanup = new AsyncDisposableStack();
  const directory = await mkdtemp(join(tmpdir(), 'tgmirror-demo-'));
  cleanup.defer(() => rm(directory, { recursive: true, force: true, maxRetries: 5 }));
  const clock = new OffsetClock();
  const sandbox = cleanup.adopt(await startSandbox({ clock, logRequests: false }), closeResource);
  // The history repeats an offset within milliseconds, which Telegram would answer only after a delay.
  sandbox.telegram.settings.throttles = false;
  const channel = new DemoChannel(sandbox.telegram.addChannel({ username: 'ridge_walks', title: 'Ridge Walks' }));
  const accounts = addAccounts(sandbox);
  const timelines = accounts.map((account) => ({ ...PROVIDERS.get(account.config.provider), account }));
  const page = cleanup.adopt(
    await startDemoPage({ sandbox, channel, timelines, port }).catch((error) => rethrowListenError(error, port)),
    closeResource,
  );

  const sandboxConfig = createSandboxConfig(sandbox, [{ from: channel.chat, to: accounts, ...SAMPLE_RULES }]);
  const settings = { ...sandboxConfig, proxy: NO_PROXY_VALUE, http: { port: 0 }, timing: { album_settle_ms: 500 } };
  const file = join(directory, CONFIG_FILE);
  await writeFile(file, JSON.stringify(settings, null, 2));
  const { config } = loadConfig({ file, cwd: directory, env: {}, providers: createLocalProviders(page) });
  // Link cards are disabled, since fetching one would send a request to a real site.
  const options = { config, cards: { fetch: async () => undefined }, log: createLogger('warn') };
  if (hasHistory) await replayHistory(options, clock, createSampleHistory(channel));
  const { runtime, info } = cleanup.use(await startLocalService(options, QUEUE_NAMES, true));

  const proxy = cleanup.adopt(await startConsoleProxy(String(info.url), page.url), closeResource);
  const consoleUrl = `${proxy.url}/login#token=${loadOrCreateHttpToken(config)}`;
  const listPublications = (): Promise<OperationResult<'publications.list'>> =>
    runtime.call('publications.list', { limit: MAX_PUBLICATIONS });
  page.connect({ consoleUrl, listPublications });
  const demo: Omit<Demo, keyof AsyncDisposable> = {
    info: { url: page.url, operator_url: consoleUrl, config: file, queue: info.queue },
    postSamples: () => postSamples(channel).then(() => postRuleSamples(channel)),
    async publishSamples(signal) {
      await waitUntilProcessed(runtime, await postSamples(channel, { pauseMs: 0 }), signal);
      return (await listPublications()).reverse();
    },
  };
  return withResources(demo, cleanup);
}

/** Adds an account on each of the sandbox's social networks. */
function addAccounts({ networks }: Sandbox): FakeAccount[] {
  return networks
    .filter((network) => 'addAccount' in network)
    .map((network, index) => network.addAccount(ACCOUNT_NAMES[index] ?? `account${index + 1}`));
}

/** Also returns when `signal` aborts or `PUBLISH_TIMEOUT_MS` has passed. */
async function waitUntilProcessed(runtime: Runtime, messages: Message[], signal: AbortSignal): Promise<void> {
  const deadline = runtime.clock.now() + PUBLISH_TIMEOUT_MS;
  while (!signal.aborted && runtime.clock.now() <= deadline) {
    const results = await Promise.all(messages.map((message) => isProcessed(runtime, message)));
    if (results.every(Boolean)) return;
    await runtime.clock.sleep(POLL_INTERVAL_MS);
  }
}

async function isProcessed(runtime: Runtime, message: Message): Promise<boolean> {
  const stored = await runtime
    .call('messages.show', { ref: formatRef(message.chat.id, message.message_id) })
    .catch((error) => {
      if (getErrorCode(error) !== 'not_found') throw error;
    });
  const rows = stored && stored.message.edit_date === message.edit_date ? stored.publications : [];
  return rows.length > 0 && rows.every(({ status }) => status !== 'waiting');
}

function rethrowListenError(error: unknown, port: number | undefined): never {
  if (getErrorCode(error) !== 'EADDRINUSE' && getErrorCode(error) !== 'EACCES') throw error;
  throw new UserError('unavailable', `Cannot listen on port ${port}. Omit --port to use a free port.`);
}
