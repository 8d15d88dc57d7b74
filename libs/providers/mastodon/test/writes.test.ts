import { allowSend, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { createVideo } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { createDraft, createFixture, replyTo, START_TIME } from './fixture.ts';

const video = { kind: 'video', mimeType: 'video/mp4', bytes: createVideo() } as const;

describe('a create', () => {
  test('has the default visibility unless the part sets one, in a two-letter language', async () => {
    const { account, publishDraft } = await createFixture();
    await publishDraft(createDraft('one', { part: { language: 'PT-br' } }));
    await publishDraft(createDraft('two', { part: { visibility: 'unlisted', contentWarning: 'Spoiler' } }));
    expect(account.getTimeline()).toMatchObject([
      { visibility: 'public', language: 'pt', sensitive: false },
      { visibility: 'unlisted', contentWarning: 'Spoiler', sensitive: true },
    ]);
  });

  test('returns the id even if other response fields are invalid', async () => {
    const { server, publishDraft, stubResponse } = await createFixture();
    stubResponse('/statuses', 200, { id: '77', url: 5 });
    expect(await publishDraft(createDraft('odd'))).toEqual({ id: '77', url: `${server.url}/web/statuses/77` });
    expect(server.requests.map(({ operation }) => operation)).toEqual(['info', 'create']);
  });

  test.each([
    [301, '', 'operator', /Set url/],
    [400, { error: 'text too long' }, 'refused', /text too long/],
    [403, { error: 'Your login is currently disabled' }, 'operator', /disabled.*scopes/],
    [403, '<html>Blocked</html>', 'operator', /proxy or firewall/],
    [404, '<html>Not here</html>', 'operator', /Check url/],
    [408, '', 'not-sent', /in time/],
    [422, { error: 'This method requires an authenticated user' }, 'operator', /not to an account/],
    [422, { error: 'Cannot attach files that have not finished processing' }, 'not-sent', /still processing/],
    [422, { error: `Tag \u001b[31m${'x'.repeat(5000)}` }, 'refused', /^\P{Cc}{1,260}$/u],
    [503, { error: 'There was a temporary problem' }, 'unknown', /HTTP 503/],
  ])('classifies the response %i (case %#)', async (status, body, kind, reason) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('/statuses', status, body);
    expect(await provider.create(createDraft('hi'), allowSend)).toEqual({
      kind,
      reason: expect.stringMatching(reason),
    });
  });

  test.each([
    [{ 'x-ratelimit-reset': '2026-01-01T00:05:00.000000Z' }, START_TIME + 300_000],
    [{ 'retry-after': '7' }, START_TIME + 7000],
    [{ 'x-ratelimit-reset': '2025-01-01T00:00:00Z' }, undefined],
    [{}, undefined],
  ])('is rate-limited by %o', async (headers, until) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('/statuses', 429, undefined, headers);
    expect(await provider.create(createDraft('hi'), allowSend)).toEqual({
      kind: 'wait',
      reason: expect.any(String),
      until,
    });
  });

  test('distinguishes a missing parent from a replay of a deleted status', async () => {
    const { account, provider, publishDraft } = await createFixture();
    const parent = await publishDraft(createDraft('parent'));
    const reply = createDraft('reply', replyTo(parent));
    account.deleteManually((await publishDraft(reply)).id);
    expect(await provider.create(reply, allowSend)).toMatchObject({ kind: 'refused', cause: 'gone' });
    account.deleteManually(parent.id);
    expect(await provider.create(reply, allowSend)).toMatchObject({ kind: 'refused', cause: 'parent-missing' });
  });

  test('names no cause for a 404 while the parent cannot be read', async () => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('/statuses/9', 502);
    const reply = createDraft('reply', replyTo({ id: '9', url: '' }));
    expect(await provider.create(reply, allowSend)).toMatchObject({ kind: 'not-sent' });
  });

  test('detects a stale upload regardless of the language of the rejection', async () => {
    const { server, provider, uploadImage, stubResponse } = await createFixture();
    const sent = createDraft('photo', { uploads: [await uploadImage()] });
    stubResponse('/statuses', 422, { error: 'Zu lang' });
    expect(await provider.create(sent, allowSend)).toEqual({
      kind: 'refused',
      reason: expect.stringContaining('Zu lang'),
    });
    server.purgeUploads();
    stubResponse('/statuses', 422, { error: 'Medien nicht gefunden' });
    expect(await provider.create(sent, allowSend)).toMatchObject({ kind: 'refused', cause: 'stale-media' });
    expect(await provider.create(sent, allowSend)).toMatchObject({ kind: 'refused', cause: 'stale-media' });
  });
});

describe('an edit', () => {
  test('sends everything again, and no Idempotency-Key', async () => {
    const { server, account, provider, publishDraft, uploadImage } = await createFixture();
    const uploads = [await uploadImage('old')];
    const remotePost = await publishDraft(createDraft('before', { uploads }));
    const part = { contentWarning: 'Ending', media: [{ kind: 'image' as const, file: { key: 'a' }, alt: 'new' }] };
    expect(
      unwrapOutcome(await provider.edit(remotePost, createDraft('after', { uploads, part }), allowSend)).remotePost,
    ).toEqual(remotePost);
    expect(account.getTimeline()).toMatchObject([
      { text: 'after', contentWarning: 'Ending', sensitive: true, media: [{ alt: 'new' }] },
    ]);
    expect(server.requests.at(-1)?.headers).not.toHaveProperty('idempotency-key');
  });

  test('keeps the sensitive flag of an account whose media is always sensitive', async () => {
    const { account, provider, publishDraft, stubResponse } = await createFixture();
    stubResponse('/verify_credentials', 200, { id: account.id, username: 'news', source: { sensitive: true } });
    await provider.edit(await publishDraft(createDraft('before')), createDraft('after'), allowSend);
    expect(account.getTimeline()).toMatchObject([{ text: 'after', sensitive: true }]);
  });

  test('does not report stale media for a text that is too long', async () => {
    const { provider, publishDraft, uploadImage } = await createFixture();
    const uploads = [await uploadImage()];
    const remotePost = await publishDraft(createDraft('short', { uploads }));
    expect(await provider.edit(remotePost, createDraft('x'.repeat(501), { uploads }), allowSend)).toEqual({
      kind: 'refused',
      reason: expect.stringContaining('character limit'),
    });
  });
});

describe('an upload', () => {
  test('is polled until it is processed', async () => {
    const { server, provider } = await createFixture({ processingPolls: 3 });
    unwrapOutcome(await provider.upload(video, {}, allowSend));
    expect(server.requests.map(({ status }) => status)).toEqual([202, 206, 206, 206, 200]);
  });

  test.each([
    [{ processingFails: true }, 'refused'],
    [{ processingPolls: Infinity }, 'not-sent'],
  ])('with %o is %s', async (settings, kind) => {
    const { provider } = await createFixture(settings);
    expect(await provider.upload(video, {}, allowSend)).toMatchObject({ kind });
  });

  test('that exceeds the size limit of a proxy is rejected, and does not pause the account', async () => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('/media', 413, '<html>Request Entity Too Large</html>');
    expect(await provider.upload(video, {}, allowSend)).toMatchObject({ kind: 'refused' });
  });
});

test('a delete fails while a proxy responds 404 to everything', async () => {
  const { server, provider, publishDraft } = await createFixture();
  const remotePost = await publishDraft(createDraft('stays'));
  server.faults.add({}, { kind: 'status', status: 404, body: '<h1>404</h1>' });
  expect(await provider.remove(remotePost, allowSend)).toMatchObject({ kind: 'operator' });
});

test('a like without its scope does not pause the account', async () => {
  const { provider, publishDraft } = await createFixture({ scopes: ['write:statuses'] });
  expect(await provider.like(await publishDraft(createDraft('hi')), allowSend)).toEqual({
    kind: 'refused',
    reason: expect.stringContaining('write:favourites'),
  });
});
