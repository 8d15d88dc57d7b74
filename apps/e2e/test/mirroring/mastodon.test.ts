import { computeDigest, MINUTE } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createEntity } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getWriteTypes } from '../support/networks.ts';
import { getMessageRef } from '../support/updates.ts';

const LONG_TEXT = ['one', 'two', 'six'].map((word) => `${word} `.repeat(100).trim()).join('\n\n');

test.each([
  ['public', {}, ['public', 'public', 'public']],
  ['private', {}, ['private', 'private', 'private']],
  ['public', { unlisted_continuations: true }, ['public', 'unlisted', 'unlisted']],
  ['private', { unlisted_continuations: true }, ['private', 'private', 'private']],
])('a thread of a %s account with %o has the visibilities %o', async (privacy, route, expected) => {
  const mirror = await createMirroringEnvironment({ route });
  mirror.toot.settings.privacy = privacy;
  await mirror.post(LONG_TEXT);
  expect(mirror.toot.getTimeline().map(({ visibility }) => visibility)).toEqual(expected);
});

test('hashtags after punctuation and URLs that end in punctuation are linked', async () => {
  const mirror = await createMirroringEnvironment();
  const text = 'Shares (#markets) «#tech#ai» of Acme';
  const entities = [
    ...['#markets', '#tech', '#ai'].map((tag) => createEntity(text, tag, { type: 'hashtag' })),
    createEntity(text, 'Acme', { type: 'text_link', url: 'https://example.com/Acme_Inc.' }),
  ];
  await mirror.post({ text, entities });
  expect(mirror.toot.getTimeline()).toMatchObject([
    { tags: ['markets', 'tech', 'ai'], links: ['https://example.com/Acme_Inc%2E'] },
  ]);
});

test('a post that matches only in part is held, and is sent again only at the request of the operator', async () => {
  const mirror = await createMirroringEnvironment();
  const { toot, sandbox } = mirror;
  toot.settings.idempotency = 'ignored';
  const hold = sandbox.mastodon.faults.hold({ operation: 'read' }, 'before');
  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'lose-response' });
  const message = mirror.channel.post({ text: 'A photo', photo: await createImage() });
  await hold.arrived;
  const [status] = toot.statuses;
  status.media = status.media.map((attachment) => ({ ...attachment, id: 'renumbered' }));
  hold.release();
  await mirror.waitUntilIdle();
  await mirror.advanceClock(10 * MINUTE);

  expect(await mirror.getPublication(message, 'toot')).toMatchObject({
    status: 'held',
    cause: 'unknown',
    reason: expect.stringContaining(toot.getTimeline()[0].url),
  });
  expect(getWriteTypes(toot)).toEqual(['create']);

  await mirror.call('publications.resolve', { ref: getMessageRef(message), account: 'toot', resend: true });
  for (let round = 0; round < 2; round++) await mirror.advanceClock(MINUTE);
  expect(await mirror.getPublication(message, 'toot')).toMatchObject({ status: 'published' });
});

test('on a server without paging, a lost response holds one post and delays no other', async () => {
  const mirror = await createMirroringEnvironment();
  const { faults } = mirror.sandbox.mastodon;
  const status = { id: '1', created_at: '2100-01-01', account: { id: '2' }, content: '', media_attachments: [] };
  faults.add({ operation: 'read' }, { kind: 'status', status: 200, body: [status] });
  faults.once({ operation: 'create' }, { kind: 'lose-response' });
  const message = await mirror.post('Lost');
  await mirror.post('Next');
  expect(await mirror.getPublication(message, 'toot')).toMatchObject({
    status: 'held',
    cause: 'unknown',
    reason: expect.stringMatching(/pag(ing|ination)/),
  });
  expect(mirror.toot.getTexts()).toEqual(['Lost', 'Next']);
});

test('escapes do not change the fingerprint that the first release computed', async () => {
  const mirror = await createMirroringEnvironment();
  const message = await mirror.post('Shares (#markets)');
  const { store } = mirror.getRunningMirror().runtime;
  const { remoteState } = store.social.publications.get((await mirror.getPublication(message, 'toot')).id);
  expect(mirror.toot.getTexts()).toEqual(['Shares ( #markets)']);
  expect(remoteState.parts[0].stored).toBe(
    computeDigest(['Shares (#markets)', [], [], undefined, undefined, undefined]),
  );
});
