import { createImage } from '@tgmirror/sandbox';
import { formatRef } from '@tgmirror/telegram';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../../../apps/e2e/test/support/command.ts';
import { createTestEnvironment } from '../../../apps/e2e/test/support/test-environment.ts';
import { startLossyProxy } from '../../testing/lossy-proxy.ts';
import { createAccount, type StoredRecord } from './account.ts';

type Embed = { images: { image: { ref: { $link: string } } }[] } | undefined;

const RETAINED_BLOBS = 'internal.tgmirror.retainedBlobs';
const WAIT_OPTIONS = { timeout: 40_000, interval: 250 };

const createRef = (record?: StoredRecord) => ({ uri: record?.uri, cid: record?.cid });
const createNoiseImage = () => createImage({ noise: true });

/** The built `tgmirror run`, mirroring a fake channel to a new account through a proxy that can lose responses. */
async function startProduct() {
  const account = await createAccount(inject('limitedPdsUrl'));
  const proxy = await startLossyProxy(account.config.url);
  onTestFinished(() => proxy.close());
  const config = {
    accounts: { sky: { ...account.config, url: proxy.url } },
    routes: [{ from: '@news', to: ['sky'] }],
  };
  const { directory, channel } = await createTestEnvironment({ config });
  await startCommand(directory, ['run']).waitForOutput(/"msg":"ready"/);
  const droppedStatuses: Promise<number>[] = [];

  return {
    account,
    channel,
    retract: (messageId: number) =>
      runCommand(directory, ['publications', 'retract', formatRef(channel.id, messageId), '--yes']),
    countRequests: (method: string) => proxy.requests.filter(({ path }) => path.endsWith(method)).length,
    readImages: (record?: StoredRecord) =>
      Promise.all((record?.value.embed as Embed)?.images.map(({ image }) => account.getBlob(image.ref.$link)) ?? []),

    /** Drops the responses to these calls of `method`, counted from 0 and from now on. */
    dropResponses(method: string, ...callIndexes: number[]) {
      const startIndex = proxy.requests.length;
      const listCalls = () => proxy.requests.slice(startIndex).filter(({ path }) => path.endsWith(method));
      for (const index of callIndexes) {
        droppedStatuses.push(proxy.dropNextResponse((request) => request === listCalls()[index]));
      }
    },

    /** Waits until the PDS holds exactly `texts`, the AppView shows those versions, and the publication has `status`. */
    async waitForPosts(texts: string[], status = 'published') {
      await vi.waitFor(async () => {
        expect((await account.listRecords()).map(({ value }) => value.text)).toEqual(texts);
      }, WAIT_OPTIONS);
      const result = await vi.waitFor(async () => {
        expect(await runJsonCommand(directory, 'publications', 'list')).toMatchObject([{ status }]);
        const records = await account.listRecords();
        const views = await account.getPostViews(records.map(({ uri }) => uri));
        expect(views.map(({ record }) => record.text)).toEqual(texts);
        expect(views.map(({ cid }) => cid)).toEqual(records.map(({ cid }) => cid));
        return { records, views };
      }, WAIT_OPTIONS);
      for (const droppedStatus of await Promise.all(droppedStatuses)) expect(droppedStatus).toBe(200);
      return result;
    },
  };
}

describe.each([
  ['with every response', false],
  ['with lost responses', true],
])('`tgmirror run` %s', (_, isLossy) => {
  async function start() {
    const product = await startProduct();
    return isLossy ? product : { ...product, dropResponses: () => undefined };
  }

  test('publishes a text once', async () => {
    const { channel, dropResponses, waitForPosts } = await start();
    dropResponses('putRecord', 0);
    channel.post('Hello #news');
    const { records } = await waitForPosts(['Hello #news']);
    expect(records[0]?.value.facets).toMatchObject([
      { index: { byteStart: 6, byteEnd: 11 }, features: [{ tag: 'news' }] },
    ]);
  });

  test('publishes a thread once, in order', async () => {
    const { channel, dropResponses, waitForPosts } = await start();
    const paragraphs = ['one', 'two', 'six'].map((word) => `${`${word} `.repeat(60).trim()}.`);
    dropResponses('putRecord', 1);
    channel.post(paragraphs.join('\n\n'));
    const { records } = await waitForPosts(paragraphs);
    const [root, second] = records.map(createRef);
    expect(records.map(({ value }) => value.reply)).toEqual([
      undefined,
      { root, parent: root },
      { root, parent: second },
    ]);
  });

  test('publishes an album once', async () => {
    const { channel, dropResponses, waitForPosts, readImages } = await start();
    const [left, right] = await Promise.all([createNoiseImage(), createNoiseImage()]);
    dropResponses('uploadBlob', 0);
    dropResponses('putRecord', 0);
    channel.postAlbum([{ text: 'The trip', photo: left }, { photo: right }]);
    const { records } = await waitForPosts(['The trip']);
    expect(await readImages(records[0])).toEqual([left, right]);
  });

  test('edits natively, and then by re-creation, with no second upload', async () => {
    const { account, channel, dropResponses, waitForPosts, readImages, countRequests } = await start();
    const photo = await createNoiseImage();
    const message = channel.post({ text: 'Frist', photo });
    const [original] = (await waitForPosts(['Frist'])).views;

    dropResponses('putRecord', 0);
    channel.edit(message, 'First');
    const { views } = await waitForPosts(['First']);
    expect(views).toMatchObject([{ uri: original?.uri, indexedAt: original?.indexedAt, editedAt: expect.any(String) }]);
    expect(countRequests('deleteRecord')).toBe(0);

    // With each repeat: retain (0, 1) and create (2, 3); delete (0, 1) and release (2, 3).
    dropResponses('putRecord', 0, 2);
    dropResponses('deleteRecord', 0, 2);
    channel.edit(message, 'Second');
    const [recreated] = (await waitForPosts(['Second'])).records;
    expect(recreated?.uri).toBe(original?.uri);
    expect(await readImages(recreated)).toEqual([photo]);
    expect(countRequests('uploadBlob')).toBe(1);
    expect(await account.listRecords(RETAINED_BLOBS)).toEqual([]);
  });

  test('retracts a post', async () => {
    const { account, channel, dropResponses, waitForPosts, retract } = await start();
    const message = channel.post({ text: 'Mistake', photo: await createNoiseImage() });
    const uris = (await waitForPosts(['Mistake'])).records.map(({ uri }) => uri);
    dropResponses('deleteRecord', 0);
    // The command exits with 1 if the lost response leaves the deletion to the running service.
    await retract(message.message_id);
    await waitForPosts([], 'retracted');
    await vi.waitFor(async () => expect(await account.getPostViews(uris)).toEqual([]), WAIT_OPTIONS);
  });
});
