import { toIsoTime } from '@tgmirror/base';
import type { Provider, UnconfirmedWrite } from '@tgmirror/provider-sdk';
import { allowSend, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { describe, expect, test } from 'vitest';
import { createDraft, createFixture, START_TIME } from './fixture.ts';

/** By post id, the indexes of the matching `writes`. */
async function scanMatches(provider: Provider, writes: UnconfirmedWrite[]): Promise<Record<string, number[]>> {
  return Object.fromEntries(
    unwrapOutcome(await provider.findMatches(writes, START_TIME)).map(({ remotePost, matchedIndexes: fits }) => [
      remotePost.id,
      fits,
    ]),
  );
}

const createApiPost = (fields: object) => ({ id: '5', text: 'hi', created_at: toIsoTime(START_TIME), ...fields });

describe.each(['tweet', 'post'] as const)('a scan with %s field names', (fieldNaming) => {
  test('matches texts that X has rewritten, across empty pages', async () => {
    const { provider, publishDraft, uploadImage } = await createFixture({
      fieldNaming,
      emptyPages: true,
      pageSize: 2,
      maxLength: 1000,
    });
    const drafts = [
      createDraft(' Q&A <b> &amp; cafe\u0301 🎉 $& \n'),
      createDraft('🎉 Example.COM/a?b=1&c=2, then https://example.org/.'),
      createDraft('Example.COM/a?b=1&c=3'),
      createDraft('Mine https://x.com/ann/status/1/photo/1', [await uploadImage()]),
      createDraft('', [await uploadImage(), await uploadImage()]),
      createDraft('', [await uploadImage()]),
      createDraft(`${'long & wide '.repeat(40)}example.com`, [await uploadImage()]),
    ];
    const expected: Record<string, number[]> = {};
    for (const [index, each] of drafts.entries()) expected[(await publishDraft(each)).id] = [index];
    expect(
      await scanMatches(
        provider,
        drafts.map((each) => ({ draft: each })),
      ),
    ).toEqual(expected);
  });

  test('distinguishes a reply from a post with the same text', async () => {
    const { provider, publishDraft } = await createFixture({ fieldNaming });
    const first = await publishDraft(createDraft('same'));
    const reply = await publishDraft(createDraft('same', [], first));
    const writes = [
      { draft: createDraft('same') },
      { draft: createDraft('same', [], first) },
      { draft: createDraft('same') },
    ];
    expect(await scanMatches(provider, writes)).toEqual({ [first.id]: [0, 2], [reply.id]: [1] });
  });

  test('matches a later version only to the edit of its own post', async () => {
    const { provider, publishDraft } = await createFixture({ fieldNaming });
    const [previous, other] = [await publishDraft(createDraft('before')), await publishDraft(createDraft('other'))];
    const { remotePost } = unwrapOutcome(await provider.edit(previous, createDraft('after'), allowSend));
    const after = createDraft('after');
    const writes = [undefined, other, previous, remotePost].map((edited) => ({ draft: after, previous: edited }));
    expect(await scanMatches(provider, writes)).toEqual({ [remotePost.id]: [2] });
    expect(unwrapOutcome(await provider.locatePost(previous.url)).parent).toEqual(remotePost);
  });
});

describe('a scan', () => {
  const createEntities = (expanded_url: string) => ({ urls: [{ url: 'https://t.co/a', expanded_url }] });

  test.each([
    ['hi', { referenced_tweets: [{ type: 'retweeted', id: '4' }] }, false],
    ['hi', { text: '@ann hi', display_text_range: [5, 7] }, true],
    ['пример.рф/я', { text: 'https://t.co/a', entities: createEntities('http://xn--e1afmkfd.xn--p1ai/%D1%8F') }, true],
    ['example.com', { text: 'https://t.co/a', entities: createEntities('http://example.com/') }, true],
    ['example.com/A', { text: 'https://t.co/a', entities: createEntities('http://example.com/a') }, false],
    ['https://t.co/a', { text: 'https://t.co/a', entities: createEntities('https://example.com') }, true],
  ])('compares "%s" with %j', async (text, fields, isMatch) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('read', 200, { data: [createApiPost(fields)] });
    expect(await scanMatches(provider, [{ draft: createDraft(text) }])).toEqual(isMatch ? { 5: [0] } : {});
  });

  test.each([
    [{ errors: [{ title: 'Internal Error' }] }, 'not-sent'],
    [{ errors: [{ title: 'Internal Error' }], meta: { result_count: 0 } }, 'not-sent'],
    [{ errors: [{ detail: 'User has been suspended' }] }, 'operator'],
    [{}, 'not-sent'],
    [{ meta: { result_count: 0, next_token: 'again' } }, 'not-sent'],
    [{ meta: { result_count: 0 } }, 'done'],
  ])('whose pages are all %j is %s', async (body, kind) => {
    const { x, provider } = await createFixture();
    x.faults.add({ operation: 'read' }, { kind: 'status', status: 200, body });
    expect(await provider.findMatches([{ draft: createDraft('hi') }], START_TIME)).toMatchObject({ kind });
  });

  test.each([
    [START_TIME, 'not-sent'],
    [START_TIME + 1, 'done'],
  ])("at the timeline's limit, for a draft of %i, is %s", async (createdAt, kind) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('read', 200, {
      data: Array.from({ length: 3200 }, (_, index) => createApiPost({ id: String(index) })),
    });
    expect(await provider.findMatches([{ draft: { ...createDraft('lost'), createdAt } }], START_TIME)).toMatchObject({
      kind,
    });
  });
});

test('all workers share one identity request', async () => {
  const { account, provider, createProvider } = await createFixture();
  const identities = await Promise.all([provider, provider, createProvider()].map((worker) => worker.getIdentity()));
  expect(identities.map(unwrapOutcome)).toEqual(Array(3).fill({ id: account.id, handle: 'news' }));
  expect(account.logins).toBe(1);
});

test('checkAccess detects an app that cannot write, and one that cannot read the timeline', async () => {
  const { account, provider, createProvider, stubResponse } = await createFixture({ readOnly: true });
  const oauth1 = createProvider({ client_id: undefined });
  expect(await provider.checkAccess()).toEqual({
    kind: 'operator',
    reason: expect.stringContaining('tweet.write, media'),
  });
  expect(await oauth1.checkAccess()).toEqual({ kind: 'operator', reason: expect.stringContaining('Read and write') });
  account.settings.readOnly = false;
  stubResponse('read', 403);
  expect(await oauth1.checkAccess()).toMatchObject({ kind: 'operator' });
});

test("a post is located by any form of X's URLs, and by no other network's", async () => {
  const { provider, publishDraft } = await createFixture();
  const remotePost = await publishDraft(createDraft('hi'));
  for (const address of [
    ` Twitter.com/news/status/${remotePost.id}?s=20\n`,
    `https://x.com/news/status/${remotePost.id}/photo/1`,
  ]) {
    expect(unwrapOutcome(await provider.locatePost(address)).parent).toEqual(remotePost);
  }
  expect(await provider.locatePost(`https://social.example/users/news/statuses/${remotePost.id}`)).toMatchObject({
    kind: 'refused',
  });
});
