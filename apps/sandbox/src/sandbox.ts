import { type Clock, systemClock } from '@tgmirror/base';
import { FakeBluesky } from './bluesky/bluesky.ts';
import type { FakeAccount } from './core/account.ts';
import { SandboxContext, type Truthy } from './core/sandbox-context.ts';
import { FakeDiscord } from './discord/discord.ts';
import { FakeMastodon } from './mastodon/mastodon.ts';
import type { FakeChat } from './telegram/chat.ts';
import { FakeTelegram } from './telegram/telegram.ts';
import { FakeX } from './x/x.ts';

/** The options of `startSandbox`. */
export interface SandboxOptions {
  /** The round-trip time of every request: half before it is applied and half after. Default: 0. */
  latencyMs?: number;
  /** The clock for timestamps and for token, key and upload expiry. Latency and long polls always use real time. */
  clock?: Pick<Clock, 'now'>;
  /** Whether each server records its `requests`. Default: true. */
  logRequests?: boolean;
}

/** A route from a chat to accounts. Any other field, such as `hashtags`, is copied to the route unchanged. */
export interface RouteSpec {
  from: FakeChat;
  to: readonly FakeAccount[];
  [option: string]: unknown;
}

/** A complete tgmirror configuration. JSON is valid YAML, so `JSON.stringify` produces the file. */
export interface SandboxConfig {
  telegram: { token: string; api_url: string };
  accounts: Record<string, FakeAccount['config']>;
  routes: { from: string | number; to: string[] }[];
}

/** Fake Telegram, Bluesky, Mastodon, X and Discord servers on loopback. */
export class Sandbox {
  readonly telegram: FakeTelegram;
  readonly bluesky: FakeBluesky;
  readonly mastodon: FakeMastodon;
  readonly x: FakeX;
  readonly discord: FakeDiscord;

  constructor(private readonly context: SandboxContext) {
    this.telegram = new FakeTelegram(context);
    this.bluesky = new FakeBluesky(context);
    this.mastodon = new FakeMastodon(context);
    this.x = new FakeX(context);
    this.discord = new FakeDiscord(context);
  }

  get networks(): readonly [FakeTelegram, FakeBluesky, FakeMastodon, FakeX, FakeDiscord] {
    return [this.telegram, this.bluesky, this.mastodon, this.x, this.discord];
  }

  get latencyMs(): number {
    return this.context.latencyMs;
  }

  set latencyMs(ms: number) {
    this.context.latencyMs = ms;
  }

  /** Resolves with the first truthy result of `predicate`, which is evaluated after each change on any server. */
  waitFor<T>(predicate: () => T): Promise<Truthy<T>> {
    return this.context.waitFor(predicate);
  }

  /** Calls `watcher` after each change on any network, until the returned function is called. */
  watch(watcher: () => void): () => void {
    return this.context.watch(watcher);
  }

  async close(): Promise<void> {
    this.telegram.setWebhook('');
    await Promise.all(this.networks.map((network) => network.stop()));
  }
}

/** Starts the fake servers, each on a free port of 127.0.0.1. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { latencyMs = 0, clock = systemClock, logRequests = true } = options;
  const sandbox = new Sandbox(new SandboxContext(() => clock.now(), latencyMs));
  for (const network of sandbox.networks) network.logRequests = logRequests;
  await Promise.all(sandbox.networks.map((network) => network.start()));
  return sandbox;
}

/** Creates the configuration for `routes`. Account names are used as labels, so they must be unique. */
export function createSandboxConfig(sandbox: Sandbox, routes: readonly RouteSpec[]): SandboxConfig {
  const accounts = new Set(routes.flatMap((route) => route.to));
  const accountConfigs = Object.fromEntries([...accounts].map((account) => [account.name, account.config]));
  if (Object.keys(accountConfigs).length < accounts.size) {
    const names = [...accounts].map((account) => account.name).join(', ');
    throw new Error(`Account names in routes must be unique, but got: ${names}.`);
  }
  return {
    telegram: sandbox.telegram.config,
    accounts: accountConfigs,
    routes: routes.map(({ from, to, ...options }) => ({
      from: from.username ? `@${from.username}` : from.id,
      to: to.map((account) => account.name),
      ...options,
    })),
  };
}
