import assert from 'node:assert/strict';
import type { MediaFile } from '@tgmirror/media';
import {
  allowSend,
  createDraft,
  createMediaDraft,
  createSampleImage,
  expectDone,
  type Fixture,
  START_TIME,
  type TestCase,
} from './fixture.ts';

export async function assertPublishesMedia({ account, provider, publish }: Fixture, file: MediaFile): Promise<void> {
  const upload = await expectDone(provider.upload(file, { alt: 'Hills' }, allowSend));
  await publish(createMediaDraft(file.kind, upload, ''));
  assert(upload.expiresAt > START_TIME, `upload.expiresAt is ${upload.expiresAt}, which is not in the future`);
  const posts = (await account.getTimeline()).map(({ text, media }) => [
    text,
    media.map(({ kind, alt }) => [kind, alt]),
  ]);
  assert.deepEqual(posts, [['', [[file.kind, 'Hills']]]]);
}

/** What a provider does while its network works. */
export const PUBLISHING_CASES: TestCase[] = [
  [
    'returns its format without valid credentials',
    async ({ definition, account, provider }) => {
      await account.revoke();
      const format = await expectDone(provider.getFormat());
      assert.equal(format.provider, definition.name);
      assert.equal(format.fits('a'.repeat(format.maxLength)), true);
      assert.equal(format.fits('a'.repeat(format.maxLength + 1)), false);
    },
  ],
  [
    'requests its identity once',
    async ({ http, provider, otherProvider }) => {
      const identity = await expectDone(provider.getIdentity());
      assert.match(identity.handle, /^news/);
      assert.deepEqual(await http.record(() => expectDone(provider.getIdentity())), { result: identity, requests: [] });
      assert.notEqual((await expectDone(otherProvider.getIdentity())).id, identity.id);
    },
  ],
  [
    'has the capabilities of its definition',
    async ({ definition: { capabilities }, provider }) => {
      assert.deepEqual(provider.capabilities, capabilities);
      assert.equal(provider.findMissingPosts !== undefined, capabilities.needsVerification === true);
      assert.equal(provider.replacer !== undefined, capabilities.editing === 'recreate');
    },
  ],
  [
    'checks and pings without posting',
    async ({ provider, listTexts }) => {
      await expectDone(provider.checkAccess());
      await expectDone(provider.ping());
      assert.deepEqual(await listTexts(), []);
    },
  ],
  [
    'publishes a thread',
    async ({ account, publish, listTexts, isSupported }) => {
      const root = await publish(createDraft(1, 'Привет & <hello> 🎉'));
      await publish(createDraft(2, 'And more', { thread: { root, parent: root } }));
      assert.deepEqual(await listTexts(), ['Привет & <hello> 🎉', 'And more']);
      const [first, second] = await account.getTimeline();
      if (isSupported('replies')) assert.equal(second?.replyTo, first?.id);
    },
  ],
  [
    'publishes an uncaptioned image with its alt text',
    async (fixture) => assertPublishesMedia(fixture, await createSampleImage()),
    'images',
  ],
  [
    'edits as its capabilities declare',
    async ({ provider, publish, listTexts }) => {
      const before = await publish(createDraft(1, 'before'));
      const { remotePost } = await expectDone(provider.edit(before, createDraft(1, 'after'), allowSend));
      assert.equal(remotePost.id !== before.id, provider.capabilities.editing === 'new-id');
      assert.deepEqual(await listTexts(), ['after']);
    },
  ],
  [
    'removes a post any number of times, and cannot edit it afterwards',
    async ({ provider, publish, listTexts }) => {
      const remotePost = await publish(createDraft(1, 'brief'));
      await expectDone(provider.remove(remotePost, allowSend));
      await expectDone(provider.remove(remotePost, allowSend));
      const outcome = await provider.edit(remotePost, createDraft(1, 'back'), allowSend);
      assert.partialDeepStrictEqual(outcome, { kind: 'refused', cause: 'gone' });
      assert.deepEqual(await listTexts(), []);
    },
  ],
  [
    'locates its own post by URL and by id',
    async ({ provider, publish }) => {
      const parent = await publish(createDraft(1, 'mine'));
      for (const reference of [parent.url, parent.id]) {
        const located = await expectDone(provider.locatePost(reference));
        assert.partialDeepStrictEqual(located, { parent, own: true, text: 'mine' });
      }
      assert.equal((await provider.locatePost('not an address')).kind, 'refused');
    },
    'lookup',
  ],
  [
    "locates, likes and reposts another account's post",
    async ({ account, provider, otherProvider }) => {
      const { remotePost } = await expectDone(otherProvider.create(createDraft(2, 'theirs'), allowSend));
      const { parent, own } = await expectDone(provider.locatePost(remotePost.url));
      assert.equal(own, false);
      await expectDone(provider.like(parent, allowSend));
      await expectDone(provider.repost(parent, allowSend));
      assert.deepEqual([account.likes?.size ?? 1, account.reposts?.size ?? 1], [1, 1]);
    },
    'reactions',
  ],
];
