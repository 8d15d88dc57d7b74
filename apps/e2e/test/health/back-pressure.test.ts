import { InProcessJobQueue } from '@tgmirror/queue';
import { createImage } from '@tgmirror/sandbox';
import { startWorker } from '@tgmirror/worker';
import { expect, onTestFinished, test } from 'vitest';
import { createDaemonEnvironment } from '../daemon/fixture.ts';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';

const SECRET = 'webhook-secret-0123456789';

test.each([
  ['poll', {}],
  ['webhook', { webhook_secret: SECRET }],
])('a full inbox leaves updates at Telegram, and loses none (%s)', async (intake, keys) => {
  const { sandbox, channel, toot, runtime, request, url } = await createDaemonEnvironment({
    roles: ['poll', 'mirror-mastodon'],
    config: { telegram: { intake, max_inbox_updates: 3, ...keys } },
  });
  if (intake === 'webhook') sandbox.telegram.setWebhook(`${url}/telegram/webhook`, SECRET);
  const getStatus = async () => (await request('/v1/status')).body;
  const texts = ['One', 'Two', 'Three'].map((text) => channel.post(text).text);
  await expectPoll(async () => (await getStatus()).intake.problem).toMatch(/The inbox is full/);
  texts.push(...['Four', 'Five'].map((text) => channel.post(text).text));
  if (intake === 'webhook')
    await expectPoll(() => runtime.getTelegramClient().call('getWebhookInfo', {})).toMatchObject({
      result: { last_error_message: expect.stringContaining('503') },
    });
  else expect(runtime.jobs.isPollDue()).toBe(false);
  expect(await getStatus()).toMatchObject({ inbox: { waiting: 3 }, intake: { ok: false, polling: false } });
  expect((await request('/readyz')).body).toMatchObject({ intake: false });

  const ingestWorker = await startWorker(runtime, new InProcessJobQueue(runtime.log), ['ingest']);
  onTestFinished(ingestWorker.close);
  await expectPoll(() => toot.getTexts()).toEqual(texts);
  expect((await getStatus()).intake.ok).toBe(true);
});

test('an album is published whole while strangers keep every poll full', async () => {
  const environment = await createTestEnvironment();
  const { sandbox, channel, toot } = environment;
  const { runtime, call } = await openMirror(environment);
  const stranger = sandbox.telegram.addGroup();
  const postSpam = (count) => Array.from({ length: count }, () => stranger.post('Spam'));
  const album = channel.createAlbum();
  channel.post({ ...album, photo: await createImage(), text: 'Album' });
  postSpam(150);
  channel.post({ ...album, photo: await createImage() });
  postSpam(600);
  for (let pollCount = 0; pollCount < 6; pollCount++) {
    await call('poll');
    await runtime.clock.sleep(110);
    await runtime.jobs.flushDueAlbums();
  }
  expect(sandbox.telegram.pendingUpdateCount).toBeGreaterThan(100);
  await (await runtime.mirroring.publishers.get('toot')).publisher.run();
  expect(toot.getTimeline()).toMatchObject([{ text: 'Album', media: [{}, {}] }]);
});
