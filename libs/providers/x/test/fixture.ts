import { HttpClient } from '@tgmirror/http';
import type { Draft, RemotePost, Upload } from '@tgmirror/provider-sdk';
import { createMemoryLogin } from '@tgmirror/provider-sdk';
import { allowSend, createVirtualClock, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { createImage, type Operation, startSandbox, type XSettings } from '@tgmirror/sandbox';
import { onTestFinished } from 'vitest';
import { accountSchema } from '../src/account-schema.ts';
import { createProvider as createXProvider } from '../src/provider.ts';

export const START_TIME = Date.UTC(2026, 5, 1);

export function createDraft(text: string, uploads: Upload[] = [], parent?: RemotePost): Draft {
  return {
    part: { text, facets: [], media: uploads.map(({ id }) => ({ kind: 'image', file: { key: id } })) },
    uploads,
    thread: parent && { root: parent, parent },
    slot: { chatId: -100, messageId: 1, date: 0, part: 0 },
    idempotencyKey: 'unused on X',
    createdAt: START_TIME,
  };
}

/** A fake X with one logged-in account, on a virtual clock. `createProvider` simulates another worker. */
export async function createFixture(settings: Partial<XSettings> = {}) {
  const clock = createVirtualClock(START_TIME);
  const [sandbox, http] = [await startSandbox({ clock }), new HttpClient()];
  onTestFinished(() => http.close().then(() => sandbox.close()));
  const { x } = sandbox;
  const account = x.addAccount('news', settings);
  const login = createMemoryLogin();

  function createProvider(options: object = {}) {
    const config = accountSchema.parse({ ...account.config, ...options });
    return createXProvider(config, { http, clock, login, accountName: 'news' });
  }
  const provider = createProvider();
  await provider.getIdentity();
  x.requests.length = 0;
  return {
    x,
    account,
    clock,
    provider,
    createProvider,
    publishDraft: async (sent: Draft) => unwrapOutcome(await provider.create(sent, allowSend)).remotePost,
    async uploadImage() {
      const bytes = await createImage({ format: 'png' });
      return unwrapOutcome(await provider.upload({ kind: 'image', mimeType: 'image/png', bytes }, {}, allowSend));
    },
    /** Stubs the response to the next request of `operation`. */
    stubResponse(operation: Operation, status: number, body?: unknown, headers?: Record<string, string>) {
      x.faults.once({ operation }, { kind: 'status', status, body, headers });
    },
  };
}
