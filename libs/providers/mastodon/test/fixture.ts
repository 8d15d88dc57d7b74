import { HttpClient, type HttpRequest } from '@tgmirror/http';
import type { Part } from '@tgmirror/post';
import type { Draft, RemotePost, Upload } from '@tgmirror/provider-sdk';
import { allowSend, createVirtualClock, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { createImage, type MastodonSettings, startSandbox } from '@tgmirror/sandbox';
import { assert, onTestFinished } from 'vitest';
import { createProvider as createMastodonProvider } from '../src/provider.ts';

export const START_TIME = Date.UTC(2026, 0, 1);

let draftCount = 0;

export function createDraft(
  text: string,
  { part, ...rest }: Partial<Omit<Draft, 'part'>> & { part?: Partial<Part> } = {},
): Draft {
  const slot = { chatId: -100, messageId: ++draftCount, date: START_TIME / 1000, part: 0 };
  const base = { slot, uploads: [], idempotencyKey: `key-${draftCount}`, createdAt: START_TIME };
  return { ...base, ...rest, part: { text, facets: [], media: [], ...part } };
}

export const replyTo = (parent: RemotePost): Pick<Draft, 'thread'> => ({ thread: { root: parent, parent } });

/** A server with one account, on a virtual clock. */
export async function createFixture(
  settings: Partial<MastodonSettings> = {},
  onRequest = (_: HttpRequest): unknown => 0,
) {
  const clock = createVirtualClock(START_TIME);
  const sandbox = await startSandbox({ clock });
  const http = new HttpClient();
  onTestFinished(async () => void (await Promise.all([http.close(), sandbox.close()])));
  const server = sandbox.mastodon;
  const account = server.addAccount('news', settings);
  const login = { obtain: () => assert.fail('Mastodon needs no login') };
  function send(request: HttpRequest) {
    onRequest(request);
    return http.send(request);
  }
  const provider = createMastodonProvider(account.config, { http: { send }, clock, login });

  async function publishDraft(sent: Draft): Promise<RemotePost> {
    return unwrapOutcome(await provider.create(sent, allowSend)).remotePost;
  }
  async function uploadImage(alt?: string): Promise<Upload> {
    return unwrapOutcome(
      await provider.upload({ kind: 'image', mimeType: 'image/jpeg', bytes: await createImage() }, { alt }, allowSend),
    );
  }
  /** Stubs the response to the next request whose path ends with `ending`. */
  function stubResponse(ending: string, status: number, body?: unknown, headers?: Record<string, string>): void {
    server.faults.once({ when: ({ path }) => path.endsWith(ending) }, { kind: 'status', status, body, headers });
  }
  return { server, account, provider, clock, publishDraft, uploadImage, stubResponse };
}
