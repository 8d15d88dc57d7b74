import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConfigInput } from '@tgmirror/runtime';
import { createSandboxConfig, type FakeAccount, type FakeChat, type Sandbox, startSandbox } from '@tgmirror/sandbox';
import { BIN_PATH, HTTP_TOKEN } from './product.ts';

const STALL_TIMEOUT_MS = 30_000;

export interface Route {
  from: FakeChat;
  to: FakeAccount[];
}

export interface BenchmarkOptions {
  channelCount: number;
  latencyMs?: number;
  /** Gives each channel one account instead of three, on each network in turn. */
  isSingleAccount?: boolean;
  config?: ConfigInput;
}

/** Fake servers in this process, channels with three accounts each, and a directory for the program under test. */
export class BenchmarkEnvironment {
  readonly directory: string = mkdtempSync(join(tmpdir(), 'tgm-bench-'));
  readonly sandbox: Sandbox;
  readonly routes: Route[];
  readonly config: ConfigInput;
  readonly #children = new Set<ChildProcess>();

  /** Runs `callback` in a new environment, then stops its processes and removes its directory. */
  static async use<T>(
    options: BenchmarkOptions,
    callback: (environment: BenchmarkEnvironment) => Promise<T>,
  ): Promise<T> {
    const environment = new BenchmarkEnvironment(
      await startSandbox({ latencyMs: options.latencyMs, logRequests: false }),
      options,
    );
    try {
      return await callback(environment);
    } finally {
      await Promise.all([...environment.#children].map((child) => stopProcess(child)));
      await environment.sandbox.close();
      rmSync(environment.directory, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  constructor(sandbox: Sandbox, { channelCount, isSingleAccount, config }: BenchmarkOptions) {
    sandbox.telegram.settings.throttles = false;
    this.sandbox = sandbox;
    this.routes = Array.from({ length: channelCount }, (_, index) => ({
      from: sandbox.telegram.addChannel({ username: `channel_${index}` }),
      to: [
        sandbox.bluesky.addAccount(`sky${index}`, { loginLimit: Infinity }),
        sandbox.mastodon.addAccount(`toot${index}`),
        sandbox.x.addAccount(`bird${index}`),
      ].filter((_, networkIndex) => !isSingleAccount || networkIndex === index % 3),
    }));
    const sandboxConfig = createSandboxConfig(
      sandbox,
      this.routes.map((route) => ({ ...route })),
    );
    for (const account of Object.values(sandboxConfig.accounts)) {
      if (account.provider === 'x') Object.assign(account, { daily_budget: 1e6 });
    }
    const telegram = { ...sandboxConfig.telegram, ...config?.telegram };
    this.config = {
      http: { port: 0, token: HTTP_TOKEN },
      proxy: 'direct',
      ...sandboxConfig,
      ...config,
      telegram,
    } as ConfigInput;
    this.writeConfig();
  }

  get accounts(): FakeAccount[] {
    return this.routes.flatMap((route) => route.to);
  }

  /** The number of requests that the three networks have received. */
  get requestCount(): number {
    return this.sandbox.bluesky.requestCount + this.sandbox.mastodon.requestCount + this.sandbox.x.requestCount;
  }

  /** Writes the configuration with `overrides` to the subdirectory `name`, and returns that directory's path. */
  writeConfig(overrides: ConfigInput = {}, name = '.'): string {
    const directory = join(this.directory, name);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, 'tgmirror.yaml'), JSON.stringify({ ...this.config, ...overrides }));
    return directory;
  }

  /** Spawns Node with `args`, and redirects its output to the file `log` in `cwd`. */
  spawn(args: string[], cwd = this.directory): ChildProcess {
    const log = openSync(join(cwd, 'log'), 'w');
    const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', log, log] });
    closeSync(log);
    this.#children.add(child);
    return child;
  }

  /** Starts a long-running command of the built product, and waits until it is ready. Throws unless it uses Redis. */
  async startService(
    args: string[],
    cwd = this.directory,
    nodeOptions: string[] = [],
  ): Promise<{ child: ChildProcess; url: string }> {
    const child = this.spawn([...nodeOptions, BIN_PATH, ...args], cwd);
    for (; child.exitCode === null; await sleep(10)) {
      const [line] = /^.*"msg":"ready".*$/m.exec(this.readLog(cwd)) ?? [];
      if (!line) continue;
      const { queue, url } = JSON.parse(line);
      if (!/Redis at/.test(queue)) throw new Error(`The benchmark needs Redis, but the queue is "${queue}".`);
      return { child, url };
    }
    throw new Error(`tgmirror ${args.join(' ')} exited before it was ready:\n${this.readLog(cwd)}`);
  }

  readLog(directory = this.directory): string {
    return readFileSync(join(directory, 'log'), 'utf8');
  }

  /** Counts the writes that all accounts have applied. */
  countWrites(): number {
    return this.accounts.reduce((sum, account) => sum + account.history.length, 0);
  }

  /** Resolves within a few milliseconds after the accounts have applied `expectedCount` writes. */
  async waitForWrites(expectedCount: number, stallTimeoutMs = STALL_TIMEOUT_MS): Promise<void> {
    for (
      let [lastWriteCount, lastProgressAt] = [0, performance.now()];
      this.countWrites() < expectedCount;
      await sleep(4)
    ) {
      if (this.countWrites() > lastWriteCount)
        [lastWriteCount, lastProgressAt] = [this.countWrites(), performance.now()];
      if (performance.now() - lastProgressAt > stallTimeoutMs)
        throw new Error(`Stalled at ${lastWriteCount} of ${expectedCount} writes:\n${this.readLog().slice(-2000)}`);
    }
  }

  /** Throws unless each account shows its channel's posts, once and in order. */
  verifyTimelines(): void {
    for (const { from, to } of this.routes) {
      const postedTexts = from.listMessages().flatMap((message) => message.text ?? message.caption ?? []);
      for (const { name, history } of to) {
        // X shortens links, so a post is identified by its leading serial number.
        const actualWrites = history.map(({ type, text }) => `${type} ${Number.parseInt(text, 10)}`).join();
        if (actualWrites !== postedTexts.map((text) => `create ${Number.parseInt(text, 10)}`).join()) {
          throw new Error(`${name} does not show its ${postedTexts.length} posts once and in order.`);
        }
      }
    }
  }
}

export async function stopProcess(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, 'exit');
}
