import { receiveWebhook, registerWebhook } from '@tgmirror/polling';
import { UPDATE_KINDS } from '@tgmirror/telegram';
import { expect, it } from 'vitest';
import { createBotFixture } from './support/bot.ts';

const secret = 'a-long-enough-secret';

it('commits a delivery before it resolves, and deduplicates a redelivery', async () => {
  const { context, channel, openProcess, mirrorEvents, listTexts } = await createBotFixture({
    intake: 'webhook',
    webhook_secret: secret,
  });
  const other = await openProcess();
  const update = { update_id: 1, channel_post: channel.post('pushed') };
  await receiveWebhook(context, { secret, update });
  expect(other.store.telegram.inbox.getCounts().waiting).toBe(1);
  await receiveWebhook(context, { secret, update });
  await context.ingester.drain();
  expect(listTexts()).toEqual(['pushed']);
  expect(mirrorEvents[0]).toBe('offer 1 via feed');
});

it('stores nothing without the secret, an update, or webhook intake', async () => {
  const { context, openProcess } = await createBotFixture({ intake: 'webhook', webhook_secret: secret });
  const update = { update_id: 1 };
  for (const wrong of [undefined, '', `${secret}x`]) {
    await expect(receiveWebhook(context, { secret: wrong, update })).rejects.toMatchObject({ code: 'refused' });
  }
  await expect(receiveWebhook(context, { secret, update: [] })).rejects.toMatchObject({ code: 'invalid' });
  await expect(receiveWebhook(await openProcess({ webhook_secret: secret }), { secret, update })).rejects.toMatchObject(
    {
      code: 'not_found',
    },
  );
  expect(context.store.telegram.inbox.hasWaiting()).toBe(false);
});

it('registers the webhook only for webhook intake with a URL', async () => {
  const { openProcess, telegram, listCalls } = await createBotFixture();
  const url = `${telegram.url}/telegram/webhook`;
  expect(
    await registerWebhook(await openProcess({ intake: 'external', webhook_secret: secret, webhook_url: url })),
  ).toBe(false);
  expect(await registerWebhook(await openProcess({ intake: 'webhook', webhook_secret: secret }))).toBe(false);
  expect(
    await registerWebhook(await openProcess({ intake: 'webhook', webhook_secret: secret, webhook_url: url })),
  ).toBe(true);
  expect(listCalls('setWebhook')).toEqual([{ url, secret_token: secret, allowed_updates: UPDATE_KINDS }]);
});
