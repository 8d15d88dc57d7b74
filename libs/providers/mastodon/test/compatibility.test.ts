import { allowSend, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { createVideo } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { createDraft, createFixture, replyTo } from './fixture.ts';

async function createSoftwareFixture(software, settings = {}) {
  const fixture = await createFixture(settings);
  fixture.server.limits.software = software;
  return fixture;
}

const listVisibilities = (account) => account.getTimeline().map(({ visibility }) => visibility);

describe.each(['mastodon', 'gotosocial', 'akkoma'])('visibility on %s', (software) => {
  test("is the account's current default unless the part sets one", async () => {
    const { account, publishDraft } = await createSoftwareFixture(software, { privacy: 'unlisted' });
    await publishDraft(createDraft('one'));
    account.settings.privacy = 'private';
    await publishDraft(createDraft('two'));
    await publishDraft(createDraft('three', { part: { visibility: 'public' } }));
    expect(listVisibilities(account)).toEqual(['unlisted', 'private', 'public']);
  });

  test.each([
    ['public', undefined, 'unlisted'],
    ['unlisted', undefined, 'unlisted'],
    ['private', undefined, 'private'],
    ['direct', undefined, 'direct'],
    ['private', 'public', 'private'],
    ['public', 'private', 'private'],
  ])('of an unlisted continuation of a %s post, with visibility %s, is %s', async (privacy, visibility, expected) => {
    const { account, publishDraft } = await createSoftwareFixture(software, { privacy });
    const parent = await publishDraft(createDraft('first'));
    account.settings.privacy = 'public';
    await publishDraft(createDraft('second', { ...replyTo(parent), part: { visibility, unlistedContinuation: true } }));
    expect(listVisibilities(account)).toEqual([privacy, expected]);
  });

  test.each([0, 1])('of a later part stays followers-only after the default changes, %i posts later', async (count) => {
    const { account, publishDraft } = await createSoftwareFixture(software, { privacy: 'private' });
    const parent = await publishDraft(createDraft('first'));
    account.settings.privacy = 'public';
    if (count > 0) await publishDraft(createDraft('another post'));
    const draft = createDraft('second', replyTo(parent));
    await publishDraft({ ...draft, slot: { ...draft.slot, part: 1 } });
    expect(listVisibilities(account).at(-1)).toBe('private');
  });

  test('is not guessed for a continuation whose parent is deleted', async () => {
    const { account, provider, publishDraft } = await createSoftwareFixture(software);
    const parent = await publishDraft(createDraft('first'));
    account.deleteManually(parent.id);
    const continuation = createDraft('second', { ...replyTo(parent), part: { unlistedContinuation: true } });
    expect(await provider.create(continuation, allowSend)).toMatchObject({ kind: 'refused', cause: 'parent-missing' });
  });
});

test('an edit that GoToSocial rejects as unchanged succeeds', async () => {
  const { provider, publishDraft } = await createSoftwareFixture('gotosocial');
  const remotePost = await publishDraft(createDraft('same'));
  expect(await provider.edit(remotePost, createDraft('same'), allowSend)).toEqual({
    kind: 'done',
    value: { remotePost },
  });
});

describe('Akkoma', () => {
  const scopes = ['read:accounts', 'read:statuses', 'write:statuses', 'write:media'];

  test('needs no read:media scope to check, upload, or explain a rejection', async () => {
    const { provider, uploadImage } = await createSoftwareFixture('akkoma', { scopes });
    expect(await provider.checkAccess()).toMatchObject({ kind: 'done' });
    unwrapOutcome(await provider.upload({ kind: 'video', mimeType: 'video/mp4', bytes: createVideo() }, {}, allowSend));
    expect(await provider.create(createDraft('x'.repeat(501), { uploads: [await uploadImage()] }), allowSend)).toEqual({
      kind: 'refused',
      reason: expect.stringContaining('character limit'),
    });
  });

  test('has its limits at the top level of the instance document', async () => {
    const { server, provider } = await createSoftwareFixture('akkoma');
    Object.assign(server.limits, { imageBytes: 16_000_000, descriptionLimit: 5000 });
    expect(unwrapOutcome(await provider.getFormat())).toMatchObject({
      maxAltLength: 5000,
      media: { image: { maxBytes: 16_000_000 }, video: { maxBytes: 16_000_000 } },
    });
  });

  test('reports a deleted parent as a validation error', async () => {
    const { account, provider, publishDraft } = await createSoftwareFixture('akkoma');
    const parent = await publishDraft(createDraft('parent'));
    account.deleteManually(parent.id);
    expect(await provider.create(createDraft('reply', replyTo(parent)), allowSend)).toMatchObject({
      cause: 'parent-missing',
    });
  });

  test('is sent only two-letter languages', async () => {
    const { server, publishDraft } = await createSoftwareFixture('akkoma');
    await publishDraft(createDraft('Kumusta', { part: { language: 'fil' } }));
    expect(server.requests.at(-1).body).not.toHaveProperty('language');
  });
});

test.each([
  ['akkoma', 1],
  ['gotosocial', 5],
  ['sharkey', 8],
])('%s counts a URL in full, and a family emoji as %i', async (software, emojiLength) => {
  const { provider, publishDraft } = await createSoftwareFixture(software);
  const { fits } = unwrapOutcome(await provider.getFormat());
  const longest = `👨‍👩‍👧 ${'https://example.com/'.padEnd(499 - emojiLength, 'a')}`;
  expect(fits(longest)).toBe(true);
  expect(fits(`${longest}a`)).toBe(false);
  await publishDraft(createDraft(longest));
});

test.each(['👍', '🇺🇦', ':blobcat:'])('a reply of %s on Sharkey is a post, and is found by a scan', async (text) => {
  const { account, provider, clock, publishDraft } = await createSoftwareFixture('sharkey');
  const reply = createDraft(text, replyTo(await publishDraft(createDraft('parent'))));
  const remotePost = await publishDraft(reply);
  expect(account.getTimeline()).toHaveLength(2);
  expect(unwrapOutcome(await provider.findMatches([{ draft: reply }], clock.now()))).toMatchObject([
    { remotePost, matchedIndexes: [0] },
  ]);
});

test('each upload has its own file name', async () => {
  const requests = [];
  const { uploadImage } = await createFixture({}, (request) => requests.push(request));
  await Promise.all([uploadImage(), uploadImage()]);
  const names = requests.map(({ form }) => form.file.name);
  expect(names).toEqual([expect.stringMatching(/\.jpeg$/), expect.stringMatching(/\.jpeg$/)]);
  expect(names[0]).not.toBe(names[1]);
});

describe.each([
  [404, '<h1>404 Not Found</h1>'],
  [404, { error: 'Not Found' }],
  [405, '<h1>Method Not Allowed</h1>'],
  [501, ''],
])('a server that responds %i to an unsupported method (case %#)', (status, body) => {
  test.each([
    ['DELETE', (provider, remotePost) => provider.remove(remotePost, allowSend)],
    ['PUT', (provider, remotePost) => provider.edit(remotePost, createDraft('after'), allowSend)],
  ])('fails only that %s', async (method, write) => {
    const { provider, publishDraft, stubResponse } = await createFixture();
    const remotePost = await publishDraft(createDraft('before'));
    stubResponse(remotePost.id, status, body);
    expect(await write(provider, remotePost)).toEqual({
      kind: 'refused',
      cause: method === 'PUT' ? 'not-editable' : undefined,
      reason: expect.stringContaining(`does not support ${method}`),
    });
  });
});

test("a snac post's URL on another server is resolved by search", async () => {
  const { provider, stubResponse } = await createFixture();
  const url = 'https://snac.example/ann/p/1767225600.123456';
  const remote = { id: '5', url, created_at: '2026-01-01', account: { id: '6' }, content: '', media_attachments: [] };
  stubResponse('/search', 200, { statuses: [remote] });
  expect(unwrapOutcome(await provider.locatePost(url))).toMatchObject({ parent: { id: '5', url } });
});
