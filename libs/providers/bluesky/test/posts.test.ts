import { HOUR } from '@tgmirror/base';
import type { Facet } from '@tgmirror/post';
import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { describe, expect, test } from 'vitest';
import { createFixture } from './fixture.ts';
import { createDraft, SLOT } from './support.ts';

const hello = createDraft({ text: 'Hello' });
const createMention = (handle: string): Facet => ({ kind: 'mention', handle, byteStart: 0, byteEnd: 5 });

describe('create', () => {
  test('is one request to a key derived from the Telegram message', async () => {
    const { provider, account, network } = await createFixture();
    const { remotePost } = await expectDone(
      provider.create(createDraft({ text: 'Hello', language: 'en_US' }), allowSend),
    );
    expect(remotePost.id).toBe(`at://${account.did}/app.bsky.feed.post/3mbd3542mo2ce`);
    expect(remotePost.url).toBe(`https://bsky.app/profile/${account.did}/post/3mbd3542mo2ce`);
    expect(account.listRecords().map(({ value }) => value)).toEqual([
      { $type: 'app.bsky.feed.post', text: 'Hello', langs: ['en-US'], createdAt: '2026-01-01T00:00:00.000Z' },
    ]);
    expect(network.requests.map(({ operation }) => operation)).toEqual(['login', 'create']);
  });

  test('creates one post when it is replayed after a lost response', async () => {
    const { provider, account, network } = await createFixture();
    network.faults.once({ operation: 'create' }, { kind: 'lose-response' });
    expect(await provider.create(hello, allowSend)).toMatchObject({ kind: 'unknown' });
    expect((await expectDone(provider.create(hello, allowSend))).occupied).toBeUndefined();
    expect(account.history).toHaveLength(1);
  });

  test('reports an existing record at the key, and does not modify it', async () => {
    const { provider, account } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    const later = { ...hello, createdAt: hello.createdAt + 5 };
    expect(await expectDone(provider.create(later, allowSend))).toEqual({ remotePost, occupied: 'same-content' });
    const other = createDraft({ text: 'Goodbye' });
    expect(await expectDone(provider.create(other, allowSend))).toEqual({ remotePost, occupied: 'other-content' });
    expect(account.getTexts()).toEqual(['Hello']);
  });

  test('recognizes a replayed reply after its parent was edited', async () => {
    const { provider, account } = await createFixture();
    const { remotePost: parent } = await expectDone(provider.create(hello, allowSend));
    const reply = createDraft({ text: 'And more' }, { slot: { ...SLOT, part: 1 }, thread: { root: parent, parent } });
    const { remotePost } = await expectDone(provider.create(reply, allowSend));
    const { remotePost: edited } = await expectDone(provider.edit(parent, createDraft({ text: 'Hi' }), allowSend));
    const replayedDraft = { ...reply, thread: { root: edited, parent: edited } };
    expect(await expectDone(provider.create(replayedDraft, allowSend))).toEqual({ remotePost });
    expect(account.getTimeline()[1]?.replyTo).toBe(parent.id);
  });

  test('sends nothing when the send guard returns false', async () => {
    const { provider, listRequests } = await createFixture();
    expect(await provider.create(hello, () => false)).toMatchObject({ kind: 'not-sent' });
    expect(listRequests('putRecord')).toEqual([]);
  });
});

describe('facets', () => {
  test('that would invalidate the post are corrected or dropped', async () => {
    const { provider, account } = await createFixture();
    const range = { byteStart: 0, byteEnd: 5 };
    const facets: Facet[] = [
      { ...range, kind: 'tag', tag: 'я'.repeat(64) },
      { ...range, kind: 'tag', tag: 'я'.repeat(65) },
      { ...range, kind: 'link', url: 'https://example.com/a b' },
      { ...range, kind: 'link', url: 'not a link' },
    ];
    await expectDone(provider.create(createDraft({ text: 'Hello', facets }), allowSend));
    expect(account.getTimeline()).toMatchObject([{ tags: ['я'.repeat(64)], links: ['https://example.com/a%20b'] }]);
  });

  test('refer to a DID that is resolved once an hour, or else link to the profile', async () => {
    const { provider, account, network, clock, listRequests } = await createFixture();
    const mentionedAccount = network.addAccount('friend');
    const publishMention = (part: number, handle: string) =>
      expectDone(
        provider.create(
          createDraft({ text: 'Hello', facets: [createMention(handle)] }, { slot: { ...SLOT, part } }),
          allowSend,
        ),
      );
    await publishMention(0, '@Friend.test');
    await publishMention(1, '@Friend.test');
    await publishMention(2, 'nobody.test');
    expect(account.getTimeline()).toMatchObject([
      { mentions: [mentionedAccount.did] },
      { mentions: [mentionedAccount.did] },
      { mentions: [], links: ['https://bsky.app/profile/nobody.test'] },
    ]);
    expect(listRequests('resolveHandle')).toHaveLength(2);
    await clock.sleep(HOUR);
    await publishMention(3, '@Friend.test');
    expect(listRequests('resolveHandle')).toHaveLength(3);
  });

  test('do not make a replay look like another post when a handle resolves only the second time', async () => {
    const { provider, network } = await createFixture();
    network.addAccount('friend');
    network.faults.once({ operation: 'info' }, { kind: 'status', status: 502 });
    const draft = createDraft({ text: 'Hello', facets: [createMention('friend.test')] });
    const { remotePost } = await expectDone(provider.create(draft, allowSend));
    expect(await expectDone(provider.create(draft, allowSend))).toEqual({ remotePost });
  });
});

describe('edit', () => {
  test('is confirmed once, and a second is not written', async () => {
    const { provider, account } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    const edited = await expectDone(provider.edit(remotePost, createDraft({ text: 'Second' }), allowSend));
    expect(edited.unconfirmed).toBeUndefined();
    expect(await provider.edit(remotePost, createDraft({ text: 'Third' }), allowSend)).toMatchObject({
      cause: 'not-editable',
    });
    expect(account.listRecords()).toMatchObject([{ cid: edited.remotePost.meta?.cid, value: { text: 'Second' } }]);
  });

  test.each(['past its window', 'unavailable'])('is not written when the AppView is %s', async (state) => {
    const { provider, account, network, clock } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    if (state === 'past its window') await clock.sleep(300_000);
    else network.faults.add({ when: ({ path }) => path.endsWith('getPosts') }, { kind: 'status', status: 502 });
    expect(await provider.edit(remotePost, createDraft({ text: 'Hi' }), allowSend)).toMatchObject({
      cause: 'not-editable',
    });
    expect(account.history).toHaveLength(1);
  });

  test('does not restore a post that its owner deleted', async () => {
    const { provider, account } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    account.deleteManually(remotePost.id);
    expect(await provider.edit(remotePost, createDraft({ text: 'Hi' }), allowSend)).toMatchObject({
      kind: 'refused',
      cause: 'gone',
    });
    expect(account.listRecords()).toEqual([]);
  });
});

describe('remove', () => {
  test('deletes the current version, and is idempotent', async () => {
    const { provider, account } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    await expectDone(provider.edit(remotePost, createDraft({ text: 'Hi' }), allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
    expect(account.history.map(({ type }) => type)).toEqual(['create', 'edit', 'delete']);
  });

  test('stops if the send guard turns false while it reads the current version', async () => {
    const { provider, account, listRequests } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    await expectDone(provider.edit(remotePost, createDraft({ text: 'Hi' }), allowSend));
    expect(await provider.remove(remotePost, () => listRequests('getRecord').length === 0)).toMatchObject({
      kind: 'not-sent',
    });
    expect(account.listRecords()).toHaveLength(1);
  });

  test("rejects another account's post that has the same key", async () => {
    const { provider, account } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    const foreign = { ...remotePost, id: remotePost.id.replace(account.did, 'did:plc:other') };
    expect(await provider.remove(foreign, allowSend)).toMatchObject({ kind: 'refused' });
    expect(account.listRecords()).toHaveLength(1);
  });
});

describe('scan', () => {
  test('matches only the identical draft', async () => {
    const { provider } = await createFixture();
    const { remotePost } = await expectDone(provider.create(hello, allowSend));
    const writes = [
      { draft: { ...hello, createdAt: hello.createdAt + 1 } },
      { draft: hello },
      { draft: createDraft({ text: 'Hi' }), previous: remotePost },
      { draft: createDraft({ text: 'Hello' }, { slot: { ...SLOT, messageId: 43 } }) },
    ];
    expect(await expectDone(provider.findMatches(writes, 0))).toEqual([
      { remotePost, createdAt: hello.createdAt, matchedIndexes: [1] },
    ]);
  });

  test('fails if a read fails', async () => {
    const { provider, network } = await createFixture();
    network.faults.once({ operation: 'read' }, { kind: 'status', status: 500 });
    expect(await provider.findMatches([{ draft: hello }], 0)).toMatchObject({ kind: 'not-sent' });
  });
});

describe('locate', () => {
  test('accepts every form of URL and URI, and finds the root of the thread', async () => {
    const { provider, account } = await createFixture();
    const { remotePost: root } = await expectDone(provider.create(hello, allowSend));
    const reply = createDraft({ text: 'More' }, { slot: { ...SLOT, part: 1 }, thread: { root, parent: root } });
    const { remotePost: parent } = await expectDone(provider.create(reply, allowSend));
    const addresses = [
      parent.id,
      parent.url,
      parent.url.replace(account.did, encodeURIComponent(account.did)),
      ' https://bsky.app/profile/News.test/post/3mbd3542mo3ce/?ref=share\n',
      'at://news.test/app.bsky.feed.post/3mbd3542mo3ce',
      '3mbd3542mo3ce',
    ];
    for (const address of addresses)
      expect(await expectDone(provider.locatePost(address))).toMatchObject({ root, parent, own: true });
  });

  test.each([
    ['https://example.com/profile/news.test/post/3mbd3542mo2ce', 'is not a Bluesky post'],
    ['https://bsky.app/profile/news.test/post/3mbd3542mo2ce', 'has no post at'],
    ['https://bsky.app/profile/nobody.test/post/3mbd3542mo2ce', 'Unable to resolve handle'],
  ])('rejects %s', async (address, expectedReason) => {
    const { provider } = await createFixture();
    expect(await provider.locatePost(address)).toMatchObject({
      kind: 'refused',
      reason: expect.stringContaining(expectedReason),
    });
  });

  test("returns the reference needed to like and repost another account's post", async () => {
    const { provider, account, network } = await createFixture();
    const record = { text: 'Theirs', createdAt: '2026-01-01T00:00:00Z' };
    const { uri, cid } = network.addAccount('friend').put('app.bsky.feed.post', '3mbd3542mo2ce', record);
    const { parent, own } = await expectDone(provider.locatePost(uri));
    await expectDone(provider.like(parent, allowSend));
    await expectDone(provider.repost(parent, allowSend));
    expect(own).toBe(false);
    expect(account.listRecords('app.bsky.feed.like')).toMatchObject([{ value: { subject: { uri, cid } } }]);
    expect([...account.reposts]).toEqual([uri]);
  });
});
