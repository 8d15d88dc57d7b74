import { createImage } from '@tgmirror/sandbox';
import { formatRef } from '@tgmirror/telegram';
import { describe, expect, test, vi } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../../../apps/e2e/test/support/command.ts';
import { createTestEnvironment } from '../../../apps/e2e/test/support/test-environment.ts';
import { startSnac } from './snac.ts';

const PUBLIC = 'https://www.w3.org/ns/activitystreams#Public';
const POLLING = { timeout: 20_000, interval: 200 };

const createImages = (count) => Promise.all(Array.from({ length: count }, () => createImage({ noise: true })));
const downloadAttachments = (note) =>
  Promise.all(note.attachment.map(async ({ url }) => Buffer.from(await (await fetch(url)).arrayBuffer())));

/** `tgmirror run` with a fake Telegram channel routed to a new snac. */
async function startProduct({ route = {}, userSettings = {} } = {}) {
  const snac = await startSnac(userSettings);
  const { directory, channel } = await createTestEnvironment({
    config: {
      accounts: { snac: snac.config },
      routes: [{ from: '@news', to: ['snac'], ...route }],
      timing: { reconcile_seconds: 1 },
    },
  });
  await startCommand(directory, ['run']).waitForOutput(/"msg":"ready"/);
  const getRef = (message) => formatRef(message.chat.id, message.message_id);

  return {
    ...snac,
    directory,
    channel,
    listTexts: () => snac.listNotes().map((note) => note.sourceContent),
    retract: (message) => runCommand(directory, ['publications', 'retract', getRef(message), '--yes']),
    /** Loses the response to the next write with this method. Resolves with its HTTP status. */
    dropResponse: (method) =>
      snac.proxy.dropNextResponse((request) => request.method === method && request.path.includes('/statuses')),
    waitForStatus: (message, status) =>
      vi.waitFor(async () => {
        const [publication] = await runJsonCommand(directory, 'publications', 'show', getRef(message));
        expect(publication.status, publication.reason).toBe(status);
        return publication;
      }, POLLING),
  };
}

describe.each([
  ['every response', false],
  ['a lost response', true],
])('with %s', (_, losesResponse) => {
  /** Runs `action`, and checks that snac accepted the write whose response was lost. */
  async function performWrite(product, method, action) {
    const droppedStatus = losesResponse && product.dropResponse(method);
    const result = await action();
    if (losesResponse) expect(await droppedStatus).toBe(200);
    return result;
  }

  test('a text is published once', async () => {
    const product = await startProduct();
    const text = 'Tea & *cake* at <five> :) #news';
    const message = await performWrite(product, 'POST', () => product.channel.post(text));
    const { urls } = await product.waitForStatus(message, 'published');
    expect(product.listNotes()).toMatchObject([{ id: urls[0], sourceContent: text, to: [PUBLIC] }]);
  });

  test('an album is published once, with each image', async () => {
    const product = await startProduct();
    const images = await createImages(3);
    const items = images.map((photo, index) => ({ photo, text: index === 0 ? 'The trip' : undefined }));
    const [message] = await performWrite(product, 'POST', () => product.channel.postAlbum(items));
    await product.waitForStatus(message, 'published');
    expect(product.listTexts()).toEqual(['The trip']);
    expect(await downloadAttachments(product.listNotes()[0])).toEqual(images);
  });

  // snac allows 100,000 characters, so only an album of more than four images needs a thread.
  test('each part of a thread is published once, as a reply to the previous part', async () => {
    const product = await startProduct();
    const images = await createImages(9);
    const droppedStatuses = losesResponse ? [1, 2, 3].map(() => product.dropResponse('POST')) : [];
    const [message] = product.channel.postAlbum(images.map((photo) => ({ photo })));
    const { urls } = await product.waitForStatus(message, 'published');
    for (const status of droppedStatuses) expect(await status).toBe(200);
    const notes = product.listNotes();
    expect(notes.map(({ id }) => id)).toEqual(urls);
    expect(notes.map(({ inReplyTo }) => inReplyTo || undefined)).toEqual([undefined, urls[0], urls[1]]);
    expect((await Promise.all(notes.map(downloadAttachments))).flat()).toEqual(images);
  });

  test('an edit changes the post in place, and keeps its images and alt texts', async () => {
    const product = await startProduct();
    const images = await createImages(2);
    const [message] = product.channel.postAlbum([{ photo: images[0], text: 'Helo' }, { photo: images[1] }]);
    await product.waitForStatus(message, 'published');
    const [{ id, attachment }] = product.listNotes();
    await performWrite(product, 'PUT', () => product.channel.edit(message, { text: 'Hello' }));
    await vi.waitFor(() => expect(product.listTexts()).toEqual(['Hello']), POLLING);
    await product.waitForStatus(message, 'published');
    expect(product.listNotes()).toMatchObject([{ id, attachment }]);
  });

  test('a retraction deletes the post, or fails with the reason, and the next post is published', async () => {
    const product = await startProduct();
    const message = product.channel.post('A mistake');
    await product.waitForStatus(message, 'published');
    if (product.supportsDelete) {
      await performWrite(product, 'DELETE', () => product.retract(message));
      await product.waitForStatus(message, 'retracted');
    } else {
      await product.retract(message);
      expect((await product.waitForStatus(message, 'failed')).reason).toContain('does not support DELETE');
    }
    await product.waitForStatus(product.channel.post('Next'), 'published');
    expect(product.listTexts()).toEqual(product.supportsDelete ? ['Next'] : ['A mistake', 'Next']);
  });
});

test('a private account publishes to followers only, and once after a lost response', async () => {
  const product = await startProduct({ userSettings: { private: true }, route: { unlisted_continuations: true } });
  const droppedStatus = product.dropResponse('POST');
  const [message] = product.channel.postAlbum((await createImages(5)).map((photo) => ({ photo })));
  await product.waitForStatus(message, 'published');
  expect(await droppedStatus).toBe(200);
  expect(product.listNotes().map(({ to, cc }) => [...to, ...cc].includes(PUBLIC))).toEqual([false, false]);
});

test('spoiler media is marked as sensitive', async () => {
  const product = await startProduct();
  await product.waitForStatus(
    product.channel.post({ photo: await createImage(), has_media_spoiler: true }),
    'published',
  );
  expect(product.listNotes()).toMatchObject([{ sensitive: true }]);
});

test('an edit that replaces an image is reported as outdated', async () => {
  const product = await startProduct();
  const [first, second] = await createImages(2);
  const message = product.channel.post({ text: 'Before', photo: first });
  await product.waitForStatus(message, 'published');
  product.channel.edit(message, { text: 'After', photo: second });
  expect((await product.waitForStatus(message, 'outdated')).reason).toContain('cannot change the media');
  expect(product.listTexts()).toEqual(['Before']);
});

test('doctor accepts the account, and an action finds a post by its URL', async () => {
  const product = await startProduct();
  const { urls } = await product.waitForStatus(product.channel.post('Question'), 'published');
  expect(await runCommand(product.directory, ['doctor'])).toMatchObject({ code: 0 });
  const params = JSON.stringify({ text: 'Reply', reply_to: urls[0] });
  await runJsonCommand(product.directory, 'action', 'mastodon.create_post', '--params', params);
  expect(product.listNotes()[1]).toMatchObject({ sourceContent: 'Reply', inReplyTo: urls[0] });
});
