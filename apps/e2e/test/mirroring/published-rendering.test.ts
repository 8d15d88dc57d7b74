import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';

const NEW_STYLE = { footer: 'Neu', language: 'de', max_parts: 2, replace: [{ find: 'tide', with: 'Flut' }] };
const THREAD_TEXT = Array.from({ length: 30 }, (_, index) => `The tide table has entry number ${index}.`).join(' ');

test('a half-published thread is finished as it was started, whatever the configuration is now', async () => {
  const { sandbox, toot, config, clock, post, call, restart } = await createMirroringEnvironment();
  sandbox.mastodon.faults.add(
    { operation: 'create', skip: 1, times: 1 },
    { kind: 'rate-limit', until: clock.now() + HOUR },
  );
  const ref = getMessageRef(await post(THREAD_TEXT));
  const [{ parts }] = await call('preview', { ref, account: 'toot' });
  expect(toot.getTexts()).toEqual([parts[0].text]);

  await restart(() => {
    Object.assign(config.routes[0], NEW_STYLE);
    clock.advance(7 * HOUR);
  });
  expect(toot.getTexts()).toEqual(parts.map(({ text }) => text));
  expect(toot.history).toHaveLength(3);
});

test('a reaction and a retry keep the published style, and an edit takes the new one', async () => {
  const { sandbox, toot, config, post, edit, call, restart, waitUntilIdle } = await createMirroringEnvironment();
  const photo = sandbox.telegram.addFile({ bytes: await createImage(), failure: 'invalid' });
  const message = await post({ text: 'High tide', photo });
  await restart(() => Object.assign(config.routes[0], NEW_STYLE));
  await edit(message);
  photo.failure = undefined;
  await call('publications.retry', { ref: getMessageRef(message) });
  await waitUntilIdle();
  expect(toot.getTimeline()).toMatchObject([{ text: 'High tide', media: [{}] }]);
  await edit(message, { text: 'Low tide' });
  expect(toot.getTexts()).toEqual(['Low Flut\n\nNeu']);
});

test('a late post is backdated or dated as previewed, and keeps that date through an edit', async () => {
  const { accounts, sky, toot, bird, call, post, edit, advanceClock } = await createMirroringEnvironment();
  for (const { name } of accounts) await call('accounts.pause', { account: name });
  const message = await post('Take shelter');
  await advanceClock(6 * HOUR + MINUTE);
  const previews = await call('preview', { ref: getMessageRef(message) });
  for (const { name } of accounts) await call('accounts.resume', { account: name });
  await advanceClock(0);

  expect(accounts.map((account) => account.getTexts())).toEqual(previews.map(({ parts }) => [parts[0].text]));
  expect(sky.getTexts()).toEqual(['Take shelter']);
  expect(Math.floor(Date.parse(sky.getTimeline()[0].createdAt) / SECOND)).toBe(message.date);
  const [dated] = toot.getTexts();
  expect(dated).toMatch(/^Originally posted .* UTC\n\nTake shelter$/);
  expect(bird.getTexts()).toEqual([dated]);
  await advanceClock(3 * DAY);
  await edit(message, { text: 'All clear' });
  expect(toot.getTexts()).toEqual([dated.replace('Take shelter', 'All clear')]);
});

test('a post that was published on time gets no date from a late edit', async () => {
  const { toot, post, edit, advanceClock } = await createMirroringEnvironment();
  const message = await post('One');
  await advanceClock(7 * HOUR);
  await edit(message, { text: 'Two' });
  expect(toot.getTexts()).toEqual(['Two']);
});

test('preview shows the thumbnail of a video that a bot cannot download', async () => {
  const { channel, call, clock } = await createMirroringEnvironment();
  const createFile = (key, file_size) => ({ file_id: key, file_unique_id: key, width: 320, height: 240, file_size });
  const video = { ...createFile('film', 30_000_000), duration: 9, thumbnail: createFile('still', 900) };
  const message = { message_id: 9, date: Math.floor(clock.now() / SECOND), chat: channel.json, caption: 'Look', video };
  expect(await call('preview', { updates: [message], account: 'bird' })).toMatchObject([
    { parts: [{ text: 'Look\n\nVideo on Telegram', media: [{ kind: 'image', file: 'still' }] }] },
  ]);
});
