import { redactSecrets, SECOND } from '@tgmirror/base';
import { HttpClient } from '@tgmirror/http';
import { createMemoryLogin } from '@tgmirror/provider-sdk';
import { allowSend, createVirtualClock, expectDone } from '@tgmirror/provider-sdk/testing';
import { startSandbox } from '@tgmirror/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { createProvider } from '../src/provider.ts';
import { parseWebhookUrl } from '../src/webhook-url.ts';

const START_TIME = Date.UTC(2026, 0, 1);

const createDraft = (text: string) => ({ part: { text, facets: [], media: [] }, uploads: [] });

async function createFixture({ isForum = false, usesThread = false } = {}) {
  const clock = createVirtualClock(START_TIME);
  const sandbox = await startSandbox({ clock });
  const http = new HttpClient();
  onTestFinished(async () => void (await Promise.all([http.close(), sandbox.close()])));
  const account = sandbox.discord.addAccount('news', { isForum });
  const webhookUrl = account.config.webhook_url + (usesThread ? `?thread_id=${account.threadId}` : '');
  const deps = { http, clock, login: createMemoryLogin(), accountName: 'news' };
  const provider = createProvider({ provider: 'discord', webhook_url: webhookUrl }, deps);
  const create = (text = 'hi') => provider.create(createDraft(text), allowSend);
  return { server: sandbox.discord, account, provider, clock, create };
}

test.each([
  ['https://discord.com/api/webhooks/1/a-b_c', 'https://discord.com/api/v10/webhooks/1/a-b_c'],
  ['https://canary.discord.com/api/v9/webhooks/1/a/?wait=false', 'https://canary.discord.com/api/v10/webhooks/1/a'],
  ['http://127.0.0.1:8000/webhooks/1/a', 'http://127.0.0.1:8000/webhooks/1/a'],
  ['http://[::1]:8000/api/webhooks/1/a', 'http://[::1]:8000/api/v10/webhooks/1/a'],
  ['http://discord.com/api/webhooks/1/a', undefined],
  ['https://discord.com/api/webhooks/1', undefined],
  ['https://discord.com/api/webhooks/1/a/slack', undefined],
  ['https://discord.com/api/webhooks/1/a?thread_id=news', undefined],
  ['https://discord.com/channels/1/2', undefined],
])('parses %s', (url, endpoint) => {
  expect(parseWebhookUrl(url)?.endpoint).toBe(endpoint);
});

test('notifies nobody in a create or an edit', async () => {
  const { account, provider, create } = await createFixture();
  const { remotePost } = await expectDone(create('@everyone <@1> <@&2>'));
  await expectDone(provider.edit(remotePost, createDraft('@here <@!1>'), allowSend));
  expect([account.history.length, account.pings]).toEqual([2, []]);
});

test('masks the token in every form of the URL', async () => {
  const { account, server, create } = await createFixture();
  await create();
  expect(redactSecrets(server.requests[1].path)).toBe(`/api/v10/webhooks/${account.id}/[secret]`);
});

test('publishes in a forum only with a thread_id, which every request for a message has', async () => {
  const withoutThread = await createFixture({ isForum: true });
  expect(await withoutThread.create()).toMatchObject({
    kind: 'operator',
    reason: expect.stringContaining('?thread_id='),
  });
  const { account, provider, create } = await createFixture({ isForum: true, usesThread: true });
  const { remotePost } = await expectDone(create());
  expect(remotePost.url).toBe(`https://discord.com/channels/${account.guildId}/${account.threadId}/${remotePost.id}`);
  await expectDone(provider.locatePost(remotePost.url));
  await expectDone(provider.edit(remotePost, createDraft('new'), allowSend));
  await expectDone(provider.remove(remotePost, allowSend));
  expect(account.history.map(({ type }) => type)).toEqual(['create', 'edit', 'delete']);
});

test('does not count a message as deleted when its webhook is', async () => {
  const { account, provider, create } = await createFixture();
  const { remotePost } = await expectDone(create());
  account.revoke();
  expect(await provider.remove(remotePost, allowSend)).toMatchObject({ kind: 'operator' });
});

test('waits for an exhausted bucket instead of causing a 429', async () => {
  const { server, account, provider, clock, create } = await createFixture();
  server.setQuota(account, 'create', 5, 2 * SECOND);
  for (let index = 0; index < 15; index++) await expectDone(create());
  expect(clock.now() - START_TIME).toBe(4 * SECOND);
  expect([provider.getWriteDelayMs('create'), provider.getWriteDelayMs('edit')]).toEqual([2 * SECOND, 0]);
});

test('reports a distant reset without a request', async () => {
  const { server, account, create } = await createFixture();
  server.setQuota(account, 'create', 1, 60 * SECOND);
  await expectDone(create());
  expect(await create()).toMatchObject({ kind: 'wait', until: START_TIME + 60 * SECOND });
  expect(server.requests.map(({ status }) => status)).toEqual([200, 200]);
});

test.each([
  [429, { message: 'Slow down', retry_after: 1.25, global: true }, { kind: 'wait', until: START_TIME + 1250 }],
  [429, { code: 30046, message: 'Too many edits', retry_after: 5 }, { kind: 'not-sent' }],
  [401, { code: 50027, message: 'Invalid Webhook Token' }, { kind: 'operator' }],
  [403, '<html>Blocked</html>', { kind: 'operator' }],
  [
    400,
    { code: 200000, message: 'Blocked by AutoMod' },
    { kind: 'refused', reason: expect.stringContaining('AutoMod') },
  ],
  [413, '<html>Too large</html>', { kind: 'refused' }],
  [204, '', { kind: 'unknown' }],
])('classifies a %i with %j', async (status, body, expected) => {
  const { server, create } = await createFixture();
  server.faults.once({ operation: 'create' }, { kind: 'status', status, body, headers: {} });
  expect(await create()).toMatchObject(expected);
});
