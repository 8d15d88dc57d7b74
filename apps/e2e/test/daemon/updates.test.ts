import { join } from 'node:path';
import { findFreePort } from '@tgmirror/queue/testing';
import { openStore } from '@tgmirror/store';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasAccountLease } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { toJsonLines } from '../support/updates.ts';
import { expectPoll, waitUntil } from '../support/wait.ts';
import { createDaemonEnvironment, EXTERNAL_INTAKE, startDaemonAndWorker } from './fixture.ts';

describe('POST /v1/updates', () => {
  async function createIngestEnvironment() {
    const daemon = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
    const createUpdate = (text: string) => {
      const message = daemon.channel.post({ text });
      return { update_id: message.message_id, channel_post: message };
    };
    return { ...daemon, createUpdate };
  }

  test('accepts every format under any content type, and commits before it responds', async () => {
    const { request, createUpdate, runtime } = await createIngestEnvironment();
    const reader = await openStore({ path: join(runtime.config.data_dir, 'tgmirror.db'), clock: runtime.clock });
    onTestFinished(() => reader.close());
    const formats: [type: string, serialize: (updates: object[]) => string][] = [
      ['application/json', ([one]) => JSON.stringify(one, null, 2)],
      ['application/json', (all) => JSON.stringify(all)],
      ['application/json', (result) => JSON.stringify({ ok: true, result })],
      ['application/x-ndjson', toJsonLines],
      ['application/x-www-form-urlencoded', (all) => `\uFEFF${toJsonLines(all, '\r\n')}`],
    ];
    for (const [type, serialize] of formats) {
      const updates = [createUpdate('First'), createUpdate('Second')];
      const postUpdates = () =>
        request('/v1/updates', { method: 'POST', headers: { 'content-type': type }, body: serialize(updates) });
      const { stored } = (await postUpdates()).body;
      const found = updates.filter(({ channel_post: post }) =>
        reader.telegram.messages.find(post.chat.id, post.message_id),
      );
      expect(stored).toBeGreaterThan(0);
      expect(found).toHaveLength(stored);
      expect((await postUpdates()).body).toMatchObject({ stored: 0, repeated: stored });
    }
  });

  test('reports the number of an invalid line, and keeps the lines before it', async () => {
    const { post, request, createUpdate } = await createIngestEnvironment();
    const { status, body } = await post('/v1/updates', `${toJsonLines([createUpdate('Kept')])}\n{"update_id": oops}\n`);
    expect(status).toBe(400);
    expect(body).toMatchObject({
      error: { code: 'invalid', message: expect.stringMatching(/^line 3: /) },
      line: 3,
      stored: 1,
    });
    expect((await request('/v1/messages')).body).toMatchObject([{ text: 'Kept' }]);
    expect((await post('/v1/updates', '')).body.error.message).toContain('--data-binary');
    expect((await post('/v1/updates?miror=true', createUpdate('No'))).status).toBe(400);
  });

  test('publishes only with ?mirror=true, once, and schedules publish jobs without waiting for a sweep', async () => {
    const { post, createUpdate, accounts, runtime } = await createIngestEnvironment();
    await post('/v1/updates', createUpdate('Not mirrored'));
    await post('/v1/updates?mirror=false', createUpdate('Not mirrored too'));
    const { social } = runtime.store;
    await expectPoll(() => social.accounts.list().filter(({ remoteId }) => remoteId)).toHaveLength(3);
    await waitUntil(() => !hasAccountLease(runtime));
    const scheduledJobs: unknown[] = [];
    runtime.mirroring.planner.scheduler.addListener((job) => scheduledJobs.push(job));

    const mirroredUpdate = createUpdate('Mirrored');
    await post('/v1/updates?mirror=true', mirroredUpdate);
    expect(scheduledJobs).toHaveLength(3);
    await post('/v1/updates?mirror=true', [mirroredUpdate, createUpdate('Last')]);
    for (const account of accounts) await expectPoll(() => account.getTexts()).toEqual(['Mirrored', 'Last']);
  });
});

describe('the webhook', () => {
  const SECRET = 'webhook-secret-0123456789';
  const createDelivery = (secret: string, update: object) => ({
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': secret },
    body: JSON.stringify(update),
  });

  test('accepts a delivery only with the secret, and mirrors a repeated delivery once', async () => {
    const { requestWithoutToken, request, post, channel, toot, sandbox } = await createDaemonEnvironment({
      config: { telegram: { intake: 'webhook', webhook_secret: SECRET } },
    });
    const [first, last] = ['Hello', 'Last'].map((text, id) => ({
      update_id: id + 1,
      channel_post: channel.post({ text }),
    }));
    const getDeliveryStatus = async (secret: string, update = {}) =>
      (await requestWithoutToken('/telegram/webhook', createDelivery(secret, update))).status;
    expect(await getDeliveryStatus('', first)).toBe(401);
    expect(await getDeliveryStatus(`${SECRET}x`, first)).toBe(401);
    expect((await post('/telegram/webhook', first)).status).toBe(401);
    expect(await getDeliveryStatus(SECRET, { no: 'update' })).toBe(400);
    expect((await request('/v1/updates')).body).toEqual([]);

    for (const update of [first, first, last]) expect(await getDeliveryStatus(SECRET, update)).toBe(200);
    await expectPoll(() => toot.getTexts()).toEqual(['Hello', 'Last']);
    expect(sandbox.telegram.requests.filter(({ path }) => /getUpdates|Webhook/.test(path))).toEqual([]);
  });

  test('is registered when Telegram becomes reachable, and the daemon is not ready until then', async () => {
    const port = await findFreePort();
    const telegram = { webhook_secret: SECRET, webhook_url: `http://127.0.0.1:${port}/telegram/webhook` };
    const environment = await createTestEnvironment({
      config: { http: { port }, telegram: { intake: 'webhook', ...telegram } },
    });
    await environment.sandbox.telegram.stop();
    const { requestWithoutToken } = await startDaemonAndWorker(environment);
    await expectPoll(async () => (await requestWithoutToken('/readyz')).body).toMatchObject({
      ready: false,
      intake: false,
    });
    await environment.sandbox.telegram.start();
    await expectPoll(async () => (await requestWithoutToken('/readyz')).status).toBe(200);
    environment.channel.post({ text: 'Pushed' });
    await expectPoll(() => environment.sky.getTexts()).toEqual(['Pushed']);
  });

  test('does not exist with another intake', async () => {
    const { request } = await createDaemonEnvironment({
      config: { telegram: { intake: 'external', webhook_secret: SECRET } },
    });
    expect((await request('/telegram/webhook', createDelivery(SECRET, { update_id: 1 }))).status).toBe(404);
  });
});
