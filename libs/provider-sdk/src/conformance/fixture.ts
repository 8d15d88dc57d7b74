import assert from 'node:assert/strict';
import type { Clock } from '@tgmirror/base';
import { type AccountConfig, parseAccount } from '@tgmirror/config';
import { HttpClient } from '@tgmirror/http';
import type { MediaFile } from '@tgmirror/media';
import type { ProviderDefinition } from '../definition.ts';
import { createMemoryLogin } from '../login.ts';
import type { Outcome } from '../outcome.ts';
import type { Draft, Provider, RemotePost, SendGuard, Upload } from '../provider.ts';
import { FaultyHttp } from './faulty-http.ts';
import type { ConformanceAccount, ConformanceOptions, ConformanceServer, OptionalFeature } from './server.ts';

export const START_TIME = Date.UTC(2026, 2, 1);

export const allowSend: SendGuard = () => true;

/** Returns the value of a successful outcome, and fails the test on any other. */
export function unwrapOutcome<T>(outcome: Outcome<T>): T {
  return outcome.kind === 'done' ? outcome.value : assert.fail(JSON.stringify(outcome));
}

export const expectDone = async <T>(pending: Promise<Outcome<T>>): Promise<T> => unwrapOutcome(await pending);

/** A clock that advances only in `sleep`, which resolves immediately. */
export function createVirtualClock(startTime: number): Clock {
  let now = startTime;
  return {
    now: () => now,
    async sleep(ms) {
      now += ms;
    },
  };
}

export function createDraft(messageId: number, text: string, rest: Partial<Draft> = {}): Draft {
  const slot = { chatId: -1001, messageId, date: START_TIME / 1000, part: 0 };
  const part = { text, facets: [], media: [] };
  return { part, uploads: [], slot, idempotencyKey: `post-${messageId}`, createdAt: START_TIME + messageId, ...rest };
}

export function createMediaDraft(kind: MediaFile['kind'], upload: Upload, text: string): Draft {
  const media = [{ kind, file: { key: 'file' }, alt: 'Hills' }];
  return createDraft(1, text, { part: { text, facets: [], media }, uploads: [upload] });
}

export async function createSampleImage(): Promise<MediaFile> {
  const { default: sharp } = await import('sharp');
  const size = { width: 320, height: 240 };
  const image = sharp({ create: { ...size, channels: 3, background: 'teal' } });
  return { kind: 'image', mimeType: 'image/jpeg', bytes: await image.jpeg().toBuffer(), ...size };
}

/** One test's server, with a provider for each of two accounts. */
export interface Fixture extends AsyncDisposable {
  definition: ProviderDefinition;
  server: ConformanceServer;
  http: FaultyHttp;
  account: ConformanceAccount;
  accountConfig: AccountConfig;
  provider: Provider;
  otherProvider: Provider;
  isSupported(feature: OptionalFeature): boolean;
  publish(draft: Draft): Promise<RemotePost>;
  listTexts(): Promise<string[]>;
}

/** A test's name, its body, and the feature without which it does not apply. */
export type TestCase = [name: string, run: (fixture: Fixture) => Promise<void>, feature?: OptionalFeature];

export async function openFixture(definition: ProviderDefinition, options: ConformanceOptions): Promise<Fixture> {
  await using cleanup = new AsyncDisposableStack();
  const clock = createVirtualClock(START_TIME);
  const server = cleanup.adopt(await options.startServer({ clock }), async (started) => await started.close());
  const http = new FaultyHttp(cleanup.adopt(new HttpClient(), (client) => client.close()));
  const implementation = await definition.load();
  const addAccount = async (accountName: string) => {
    const account = await server.addAccount(accountName);
    const accountConfig = parseAccount(definition, account.config);
    assert(accountConfig, `the config of the account "${accountName}" does not match accountSchema`);
    const deps = { http, clock, login: createMemoryLogin(), accountName };
    return { account, accountConfig, provider: implementation.createProvider(accountConfig, deps) };
  };
  const { account, accountConfig, provider } = await addAccount('news');
  const { provider: otherProvider } = await addAccount('other');
  const resources = cleanup.move();
  return {
    definition,
    server,
    http,
    account,
    accountConfig,
    provider,
    otherProvider,
    isSupported: (feature) => !options.unsupported?.includes(feature),
    publish: async (draft) => (await expectDone(provider.create(draft, allowSend))).remotePost,
    listTexts: async () => (await account.getTimeline()).map(({ text }) => text),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
