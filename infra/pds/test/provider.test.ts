import { createHash } from 'node:crypto';
import type { Message } from '@grammyjs/types';
import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { createImage, createVideo } from '@tgmirror/sandbox';
import { beforeEach, expect, inject, test } from 'vitest';
import { createAccount, type PdsAccount } from './account.ts';
import { createChannelPost, DirectPublisher, findEntityRange } from './publisher.ts';

const CREATED_AT = '2026-01-01T00:00:00.000Z';
const FACET = 'app.bsky.richtext.facet';

let account: PdsAccount;
let publisher: DirectPublisher;

beforeEach(async () => {
  account = await createAccount();
  publisher = new DirectPublisher(account.config);
});

const listStoredValues = async () => (await account.listRecords()).map(({ value }) => value);
const createNoiseImage = () => createImage({ noise: true });
const createTextPost = (content: string) => [createChannelPost({ text: content })];
const createPhotoPost = (bytes: Buffer, caption?: string) => [
  createChannelPost({ photo: [publisher.registerFile(bytes)], caption }),
];

/** The reference that the PDS must hold for `bytes`: a CIDv1 of their SHA-256, in base 32. */
function toBlobRef(bytes: Buffer, mimeType = 'image/jpeg') {
  const cid = Buffer.concat([Buffer.from([1, 0x55, 0x12, 0x20]), createHash('sha256').update(bytes).digest()]);
  const bits = [...cid].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  const toBase32Digit = (bitGroup: string) =>
    'abcdefghijklmnopqrstuvwxyz234567'.charAt(Number.parseInt(bitGroup.padEnd(5, '0'), 2));
  return { $type: 'blob', ref: { $link: `b${bits.replace(/.{1,5}/g, toBase32Digit)}` }, mimeType, size: bytes.length };
}

const toEmbeddedImage = (bytes: Buffer, alt = '') => ({
  image: toBlobRef(bytes),
  alt,
  aspectRatio: { width: 320, height: 240 },
});

async function createAlbum(count: number): Promise<{ images: Buffer[]; messages: Message[] }> {
  const images = await Promise.all(Array.from({ length: count }, createNoiseImage));
  const messages = images.map((bytes, index) =>
    createChannelPost({
      message_id: 42 + index,
      media_group_id: '7',
      photo: [publisher.registerFile(bytes)],
      caption: index === 1 ? 'The trip' : undefined,
    }),
  );
  return { images, messages };
}

test('a post with facets', async () => {
  const friend = await createAccount();
  const content = '🎉 Читайте это #новости @friend';
  const message = createChannelPost({
    text: content,
    entities: [
      { type: 'text_link', url: 'https://example.com/story', ...findEntityRange(content, 'это') },
      { type: 'hashtag', ...findEntityRange(content, '#новости') },
      { type: 'mention', ...findEntityRange(content, '@friend') },
    ],
  });
  const handle = friend.config.identifier;
  const [remotePost] = await publisher.publish([message], {
    language: 'ru_RU',
    mentions: { friend: { bluesky: handle } },
  });

  const createFacet = (byteStart: number, byteEnd: number, kind: string, fields: object) => ({
    index: { byteStart, byteEnd },
    features: [{ $type: `${FACET}#${kind}`, ...fields }],
  });
  expect(await account.listRecords()).toEqual([
    {
      uri: `at://${account.did}/app.bsky.feed.post/3mbd3542mo2ce`,
      cid: remotePost?.meta?.cid,
      value: {
        $type: 'app.bsky.feed.post',
        text: `🎉 Читайте это #новости @${handle}`,
        createdAt: CREATED_AT,
        langs: ['ru-RU'],
        facets: [
          createFacet(20, 26, 'link', { uri: 'https://example.com/story' }),
          createFacet(27, 42, 'tag', { tag: 'новости' }),
          createFacet(43, 44 + handle.length, 'mention', { did: friend.did }),
        ],
      },
    },
  ]);
});

test('an image with alt text', async () => {
  const bytes = await createNoiseImage();
  await publisher.publish(createPhotoPost(bytes, 'Morning\nAlt: Hills under a sun'));
  const embed = { $type: 'app.bsky.embed.images', images: [toEmbeddedImage(bytes, 'Hills under a sun')] };
  expect(await listStoredValues()).toEqual([
    { $type: 'app.bsky.feed.post', text: 'Morning', createdAt: CREATED_AT, embed },
  ]);
  expect(await account.getBlob(toBlobRef(bytes).ref.$link)).toEqual(bytes);
});

test('an image over the size limit, once fitted', async () => {
  const bytes = await createImage({ width: 1600, height: 1200, noise: true });
  expect(bytes.length).toBeGreaterThan(2_000_000);
  await publisher.publish(createPhotoPost(bytes));
  expect(await listStoredValues()).toMatchObject([
    { text: '', embed: { images: [{ image: { mimeType: 'image/jpeg' } }] } },
  ]);
});

test('an album', async () => {
  const { images, messages } = await createAlbum(4);
  await publisher.publish(messages.toReversed());
  const embed = { $type: 'app.bsky.embed.images', images: images.map((bytes) => toEmbeddedImage(bytes)) };
  expect(await listStoredValues()).toMatchObject([{ text: 'The trip', embed }]);
});

test('a gallery of ten', async () => {
  const { images, messages } = await createAlbum(10);
  await publisher.publish(messages);
  const items = images.map((bytes) => ({ $type: 'app.bsky.embed.gallery#image', ...toEmbeddedImage(bytes) }));
  expect(await listStoredValues()).toMatchObject([
    { text: 'The trip', embed: { $type: 'app.bsky.embed.gallery', items } },
  ]);
});

test('a looping video', async () => {
  const bytes = createVideo();
  const animation = { ...publisher.registerFile(bytes, 640, 360), duration: 3, mime_type: 'video/mp4' };
  await publisher.publish([createChannelPost({ animation })]);
  const video = { video: toBlobRef(bytes, 'video/mp4'), aspectRatio: { width: 640, height: 360 }, presentation: 'gif' };
  expect(await listStoredValues()).toMatchObject([{ embed: { $type: 'app.bsky.embed.video', ...video } }]);
});

test('a link card', async () => {
  const url = 'https://example.com/story';
  const message = createChannelPost({ text: url, entities: [{ type: 'url', ...findEntityRange(url, url) }] });
  const [draft] = await publisher.createDrafts([message]);
  expect(draft.part.cardUrl).toBe(url);
  const thumb = await createNoiseImage();
  const card = { url, title: 'Story', description: 'What happened', image: await publisher.upload(thumb, 'image') };
  await expectDone(publisher.provider.create({ ...draft, card }, allowSend));
  const external = { uri: url, title: 'Story', description: 'What happened', thumb: toBlobRef(thumb) };
  expect(await listStoredValues()).toMatchObject([{ embed: { $type: 'app.bsky.embed.external', external } }]);
});

test.each([
  ['prose', 'Каждое предложение остаётся целым. '.repeat(25).trim()],
  ['emoji, which reach the byte limit first', '👨‍👩‍👧‍👦'.repeat(300)],
])('a thread of %s', async (_, content) => {
  await publisher.publish(createTextPost(content));
  const records = await account.listRecords();
  const refs = records.map(({ uri, cid }) => ({ uri, cid }));
  expect(records.length).toBeGreaterThan(2);
  expect(records.map(({ value }) => value.reply)).toEqual([
    undefined,
    ...refs.slice(0, -1).map((parent) => ({ root: refs[0], parent })),
  ]);
  const removeWhitespace = (value: string) => value.replace(/\s/g, '');
  expect(removeWhitespace(records.map(({ value }) => value.text).join(''))).toBe(removeWhitespace(content));
});

test('a native edit, of which the AppView applies only the first', async () => {
  const { provider } = publisher;
  const [draft] = await publisher.createDrafts(createTextPost('Frist'));
  const { remotePost } = await expectDone(provider.create(draft, allowSend));
  const [edit] = await publisher.createDrafts(createTextPost('First'));
  const edited = await expectDone(provider.edit(remotePost, edit, allowSend));
  expect(edited.unconfirmed).toBeUndefined();
  expect(await expectDone(provider.edit(remotePost, edit, allowSend))).toEqual(edited);
  const [secondEdit] = await publisher.createDrafts(createTextPost('Second'));
  expect(await provider.edit(remotePost, secondEdit, allowSend)).toMatchObject({
    kind: 'refused',
    cause: 'not-editable',
  });
  expect(await account.listRecords()).toMatchObject([
    { uri: remotePost.id, cid: edited.remotePost.meta?.cid, value: { text: 'First' } },
  ]);
});

test('an edit by deleting, uploading again and creating', async () => {
  const { provider } = publisher;
  const bytes = await createNoiseImage();
  const [draft] = await publisher.createDrafts(createPhotoPost(bytes, 'Frist'));
  const { remotePost } = await expectDone(provider.create(draft, allowSend));
  await expectDone(provider.remove(remotePost, allowSend));
  expect(await provider.create(draft, allowSend)).toMatchObject({ kind: 'refused', cause: 'stale-media' });

  await publisher.publish(createPhotoPost(bytes, 'First'));
  const value = { text: 'First', createdAt: CREATED_AT, embed: { images: [toEmbeddedImage(bytes)] } };
  expect(await account.listRecords()).toMatchObject([{ uri: remotePost.id, value }]);
  expect(await account.getBlob(toBlobRef(bytes).ref.$link)).toEqual(bytes);
});

test('a backup, created after the delete with its retained image', async () => {
  const { provider } = publisher;
  const { replacer } = provider;
  if (!replacer) expect.fail('The provider has no replacer.');
  const [previousImage, newImage] = await Promise.all([createNoiseImage(), createNoiseImage()]);
  const [original] = await publisher.createDrafts(createPhotoPost(previousImage, 'Frist'));
  const { remotePost } = await expectDone(provider.create(original, allowSend));
  const previous = await account.listRecords();

  const [draft] = await publisher.createDrafts(createPhotoPost(newImage, 'First'));
  const backup = await expectDone(replacer.prepare(remotePost, draft, allowSend));
  await expectDone(provider.remove(remotePost, allowSend));
  await expectDone(provider.create({ ...draft, backup }, allowSend));
  await expectDone(replacer.release(remotePost, backup, allowSend));
  expect(await account.listRecords()).toEqual(previous);
  expect(await account.getBlob(toBlobRef(previousImage).ref.$link)).toEqual(previousImage);
  await expect(account.getBlob(toBlobRef(newImage).ref.$link)).rejects.toThrow('not found');
});

test('the daily upload quota', async () => {
  const limited = new DirectPublisher((await createAccount(inject('limitedPdsUrl'))).config);
  await limited.upload(await createNoiseImage(), 'image');
  const quota = limited.provider.getUploadQuota?.();
  expect(quota).toMatchObject({ limit: 1000, remaining: 999 });
  expect(((quota?.resetAt ?? 0) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
});

test('self-labels', async () => {
  await publisher.publish(createPhotoPost(await createNoiseImage()), { self_labels: ['graphic-media'] });
  const labels = { $type: 'com.atproto.label.defs#selfLabels', values: [{ val: 'graphic-media' }] };
  expect(await listStoredValues()).toMatchObject([{ labels }]);
});

test('a replayed create', async () => {
  const { provider } = publisher;
  const [draft] = await publisher.createDrafts(createPhotoPost(await createNoiseImage(), 'Once'));
  const written = await expectDone(provider.create(draft, allowSend));
  const { remotePost } = written;
  expect(await expectDone(provider.create(draft, allowSend))).toEqual(written);
  expect(await expectDone(provider.findMatches([{ draft }], 0))).toEqual([
    { remotePost, createdAt: draft.createdAt, matchedIndexes: [0] },
  ]);

  const later = { ...draft, createdAt: draft.createdAt + 1 };
  expect(await expectDone(provider.create(later, allowSend))).toEqual({ remotePost, occupied: 'same-content' });
  const [other] = await publisher.createDrafts(createTextPost('Twice'));
  expect(await expectDone(provider.create(other, allowSend))).toEqual({ remotePost, occupied: 'other-content' });
  expect(await listStoredValues()).toMatchObject([{ text: 'Once', createdAt: CREATED_AT }]);
});

test('a retraction, which neither a repeat nor a late edit undoes', async () => {
  const { provider } = publisher;
  const remotePosts = await publisher.publish(createTextPost('A sentence to take back. '.repeat(30)));
  const [edit] = await publisher.createDrafts(createTextPost('Changed meanwhile'));
  for (const remotePost of remotePosts) {
    await expectDone(provider.edit(remotePost, edit, allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    expect(await provider.edit(remotePost, edit, allowSend)).toMatchObject({ kind: 'refused', cause: 'gone' });
  }
  expect(remotePosts).toHaveLength(3);
  expect(await listStoredValues()).toEqual([]);
});

test("a like and a repost of someone else's post", async () => {
  const friend = await createAccount();
  await new DirectPublisher(friend.config).publish(createTextPost('Theirs'));
  const { provider } = publisher;
  const found = await expectDone(
    provider.locatePost(`https://bsky.app/profile/${friend.config.identifier}/post/3mbd3542mo2ce`),
  );
  await expectDone(provider.like(found.parent, allowSend));
  await expectDone(provider.repost(found.parent, allowSend));
  const reactions = (await friend.listRecords()).map(({ uri, cid }) => ({ value: { subject: { uri, cid } } }));
  expect(await account.listRecords('app.bsky.feed.like')).toMatchObject(reactions);
  expect(await account.listRecords('app.bsky.feed.repost')).toMatchObject(reactions);
});

test('a wrong password and a deactivated account need the operator', async () => {
  const wrong = new DirectPublisher({ ...account.config, password: 'not-the-password' });
  expect(await wrong.provider.checkAccess()).toMatchObject({ kind: 'operator' });

  await expectDone(publisher.provider.checkAccess());
  await account.callProcedure('com.atproto.server.deactivateAccount', {});
  const [draft] = await publisher.createDrafts(createTextPost('Hello'));
  expect(await publisher.provider.checkAccess()).toMatchObject({ kind: 'operator' });
  expect(await publisher.provider.create(draft, allowSend)).toMatchObject({ kind: 'operator' });
});
