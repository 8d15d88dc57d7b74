import { HttpClient } from '@tgmirror/http';
import type { Provider, SharedLogin } from '@tgmirror/provider-sdk';
import { createVirtualClock } from '@tgmirror/provider-sdk/testing';
import { startSandbox } from '@tgmirror/sandbox';
import { onTestFinished } from 'vitest';
import { accountSchema, type BlueskyAccount } from '../src/account-schema.ts';
import { createProvider as createBlueskyProvider } from '../src/provider.ts';
import { createSerializedLogin } from './support.ts';

/** A fake server with one account, and a provider for it on a virtual clock. */
export async function createFixture() {
  const sandbox = await startSandbox();
  const http = new HttpClient();
  onTestFinished(async () => {
    await http.close();
    await sandbox.close();
  });
  const network = sandbox.bluesky;
  const account = network.addAccount('news');
  const shared = createSerializedLogin();
  const clock = createVirtualClock(Date.now());

  /** Another worker for the account. */
  function createProvider(changes: Partial<BlueskyAccount> = {}, login: SharedLogin = shared): Provider {
    const config = accountSchema.parse({ ...account.config, ...changes });
    return createBlueskyProvider(config, { http, clock, login });
  }

  const listRequests = (method: string) => network.requests.filter(({ path }) => path.endsWith(method));
  return { network, account, clock, createProvider, listRequests, provider: createProvider() };
}
