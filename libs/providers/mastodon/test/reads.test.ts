import { HOUR } from '@tgmirror/base';
import type { Draft } from '@tgmirror/provider-sdk';
import { unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { describe, expect, test } from 'vitest';
import { createDraft, createFixture, replyTo, START_TIME } from './fixture.ts';

const toUnconfirmedWrites = (...drafts: Draft[]) => drafts.map((each) => ({ draft: each }));

describe('a scan', () => {
  test('pages back to its start, and reads the source only of candidate matches', async () => {
    const { server, provider, clock, publishDraft } = await createFixture();
    await publishDraft(createDraft('the lost one'));
    await clock.sleep(HOUR);
    const remotePost = await publishDraft(createDraft('the lost one'));
    for (let index = 0; index < 85; index++) await publishDraft(createDraft(`other ${index}`));
    const remoteMatches = unwrapOutcome(
      await provider.findMatches(
        toUnconfirmedWrites(createDraft('never sent'), createDraft('the lost one')),
        clock.now(),
      ),
    );
    expect(remoteMatches).toEqual([{ remotePost, createdAt: START_TIME + HOUR, matchedIndexes: [1] }]);
    expect(server.requests.filter(({ path }) => path.endsWith('/source'))).toHaveLength(1);
  });

  test('distinguishes equal texts by parent, content warning and media', async () => {
    const { provider, publishDraft, uploadImage } = await createFixture();
    const variants = [
      createDraft('same'),
      createDraft('same', replyTo(await publishDraft(createDraft('parent')))),
      createDraft('same', { part: { contentWarning: 'Careful' } }),
      createDraft('same', { uploads: [await uploadImage()] }),
      createDraft('same', { uploads: [await uploadImage()] }),
    ];
    for (const variant of variants) await publishDraft(variant);
    const remoteMatches = unwrapOutcome(await provider.findMatches(toUnconfirmedWrites(...variants), START_TIME));
    expect(remoteMatches.map(({ matchedIndexes }) => matchedIndexes)).toEqual([[4], [3], [2], [1], [0]]);
  });

  test.each([
    ['attachments', async ({ uploadImage }) => createDraft('same *text*', { uploads: [await uploadImage()] })],
    ['parent', () => createDraft('same *text*', replyTo({ id: '9', url: '' }))],
    ['content warning', () => createDraft('same *text*', { part: { contentWarning: 'Careful' } })],
    ['markup', () => createDraft('same _text_')],
  ])('reports a status that differs only in its %s as a partial match', async (_, createVariant) => {
    const fixture = await createFixture();
    const remotePost = await fixture.publishDraft(createDraft('same *text*'));
    const remoteMatches = unwrapOutcome(
      await fixture.provider.findMatches(toUnconfirmedWrites(await createVariant(fixture)), START_TIME),
    );
    expect(remoteMatches).toEqual([
      { remotePost, createdAt: START_TIME, matchedIndexes: [], partiallyMatchedIndexes: [0] },
    ]);
  });

  test('allows for trimming, rewritten mentions and a lone content warning', async () => {
    const { provider, publishDraft } = await createFixture();
    await publishDraft(createDraft('hi @ann & <you>'));
    await publishDraft(createDraft('Only this'));
    const writes = toUnconfirmedWrites(
      createDraft(' hi @Ann@home.example & <you>\n'),
      createDraft('', { part: { contentWarning: 'Only this' } }),
    );
    expect(
      unwrapOutcome(await provider.findMatches(writes, START_TIME)).map(({ matchedIndexes }) => matchedIndexes),
    ).toEqual([[1], [0]]);
  });

  test.each([
    ['a later page fails', 1, 502],
    ['the source fails', 2, 502],
    ['the source is missing', 2, 404],
  ])('fails if %s', async (_, skip, status) => {
    const { server, provider, publishDraft } = await createFixture();
    await publishDraft(createDraft('here'));
    server.faults.once({ operation: 'read', skip }, { kind: 'status', status });
    expect(await provider.findMatches(toUnconfirmedWrites(createDraft('here')), START_TIME)).toMatchObject({
      kind: 'not-sent',
    });
  });

  test('fails on a server that ignores paging', async () => {
    const { server, provider } = await createFixture();
    const status = { id: '1', created_at: '2026-01-02', account: { id: '2' }, content: '', media_attachments: [] };
    server.faults.add({ operation: 'read' }, { kind: 'status', status: 200, body: [status] });
    expect(await provider.findMatches([], START_TIME)).toEqual({
      kind: 'refused',
      cause: 'unverifiable',
      reason: expect.stringContaining('paging'),
    });
  });
});

describe('the format', () => {
  const long = `https://example.com/${'a'.repeat(100)}`;

  test.each([
    ['a family emoji', '👨‍👩‍👧', 1],
    ['a long URL', long, 23],
    ['a short URL', 'http://t.me', 23],
    ['a URL and its full stop', `${long}.`, 24],
    ['a bare domain', 'example.com', 11],
    ['a URL with a scheme that only the server recognizes', 'gemini://a.io', 23],
    ['a remote mention', '@ann@social.example', 4],
    ['an e-mail address', 'ann@social.example', 18],
  ])('counts %s', async (_, text, length) => {
    const { fits } = unwrapOutcome(await (await createFixture()).provider.getFormat());
    const padded = `${'я'.repeat(499 - length)} ${text}`;
    expect(fits(padded)).toBe(true);
    expect(fits(`я${padded}`)).toBe(false);
    expect(fits(padded, 'я')).toBe(false);
  });

  test('is read once, and again after a rejection', async () => {
    const { server, provider } = await createFixture();
    await provider.getFormat();
    Object.assign(server.limits, { maxCharacters: 10, maxAttachments: 6 });
    expect(unwrapOutcome(await provider.getFormat()).maxImages).toBe(4);
    await provider.create(createDraft('longer than ten'), () => true);
    const format = unwrapOutcome(await provider.getFormat());
    expect(format.maxImages).toBe(6);
    expect(format.fits('longer than ten')).toBe(false);
  });

  test('falls back to v1, with default limits for omitted fields', async () => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('/v2/instance', 404, '<h1>404</h1>');
    stubResponse('/v1/instance', 200, { version: '2.7.2 (compatible; Pleroma 2.5)', max_toot_chars: 5000 });
    const format = unwrapOutcome(await provider.getFormat());
    expect(format.fits('x'.repeat(5000))).toBe(true);
    expect(format.maxAltLength).toBe(1500);
    expect(format.maxImages).toBe(4);
  });

  test('counts code points and whole URLs on GoToSocial', async () => {
    const { provider, stubResponse } = await createFixture();
    const configuration = { statuses: { max_characters: 100 } };
    stubResponse('/instance', 200, { version: '0.20.0', source_url: 'https://code.example/gotosocial', configuration });
    const { fits } = unwrapOutcome(await provider.getFormat());
    expect([long, '👨‍👩‍👧'.repeat(21), '👨‍👩‍👧'.repeat(20)].map((text) => fits(text))).toEqual([false, false, true]);
  });
});

const SCOPES = ['profile', 'read:statuses', 'write:statuses', 'write:media'];

test.each([...SCOPES, 'nothing'])('a check of a token that lacks %s', async (missing) => {
  const { provider } = await createFixture({ scopes: SCOPES.filter((scope) => scope !== missing) });
  expect((await provider.checkAccess()).kind).toBe(missing === 'nothing' ? 'done' : 'operator');
});

test("another server's URL is resolved by search, even if its id also exists locally", async () => {
  const { server, provider, publishDraft, stubResponse } = await createFixture();
  const local = await publishDraft(createDraft('mine'));
  const url = `https://other.example/@ann/${local.id}`;
  const remote = { id: '5', url, created_at: '2026-01-01', account: { id: '6' }, content: '', media_attachments: [] };
  stubResponse('/search', 200, { statuses: [remote] });
  expect(unwrapOutcome(await provider.locatePost(`${url}/?ref=share`))).toMatchObject({
    parent: { id: '5', url },
    own: false,
  });
  expect(server.requests.at(-1)?.query.q).toBe(url);
});
