import { HOUR, MINUTE } from '@tgmirror/base';
import { allowSend, unwrapOutcome } from '@tgmirror/provider-sdk/testing';
import { createImage, createVideo } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { createDraft, createFixture, START_TIME } from './fixture.ts';

const createProblemBody = (type: string, detail = 'No.') => ({ type: `https://api.x.com/2/problems/${type}`, detail });
const matchFailure = (kind: string, reason: RegExp, cause?: string) => ({
  kind,
  reason: expect.stringMatching(reason),
  cause,
});

describe('a create', () => {
  test.each([
    [302, '', matchFailure('operator', /Check url/)],
    [400, { errors: [{ message: 'The Tweet contains an invalid URL.' }] }, matchFailure('refused', /invalid URL/)],
    [400, { errors: [{ message: '"my account is locked" is not valid' }] }, matchFailure('refused', /not valid/)],
    [400, { errors: [{ message: 'Your media IDs are invalid.' }] }, matchFailure('refused', /file/, 'stale-media')],
    [402, { title: 'CreditsDepleted' }, matchFailure('operator', /Buy credit/)],
    [
      403,
      { title: 'SpendCapReached', reset_date: '2026-07-01' },
      matchFailure('operator', /spending limit.*2026-07-01/),
    ],
    [403, createProblemBody('client-forbidden'), matchFailure('operator', /project/)],
    [403, createProblemBody('oauth1-permissions'), matchFailure('operator', /Read and write/)],
    [403, createProblemBody('unsupported-authentication'), matchFailure('operator', /accounts login news/)],
    [403, { detail: 'Your account is temporarily locked.' }, matchFailure('operator', /suspended or locked/)],
    [
      403,
      { detail: 'No Tweet with duplicate content.' },
      matchFailure('refused', /duplicate of an earlier post/, 'duplicate'),
    ],
    [403, { detail: 'One cashtag at most.' }, matchFailure('refused', /cashtag/)],
    [403, { detail: 'Not allowed to post a video longer than 2 minutes.' }, matchFailure('refused', /video/)],
    [403, { detail: 'You are not permitted to perform this action.' }, matchFailure('unknown', /not permitted/)],
    [404, 'no such page', matchFailure('operator', /Check url/)],
    [429, createProblemBody('usage-capped'), matchFailure('operator', /usage cap/)],
    [503, 'upstream connect error', matchFailure('unknown', /HTTP 503/)],
    [200, { errors: [createProblemBody('anything')] }, matchFailure('unknown', /could not be read/)],
  ])('classifies the response %i %j', async (status, body, expected) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse('create', status, body);
    expect(await provider.create(createDraft('hi'), allowSend)).toEqual(expected);
  });

  test.each([
    [['0', '9', '9'], START_TIME + 60_000],
    [['0', '0', '9'], START_TIME + 120_000],
    [['9', '9', '0'], START_TIME + 180_000],
    [['9', '9', '9'], START_TIME + 6 * HOUR],
  ])('waits for the latest exhausted limit, with remaining counts %j', async (remaining, until) => {
    const { provider, stubResponse } = await createFixture();
    const headers = ['x-rate-limit', 'x-user-limit-24hour', 'x-app-limit-24hour'].flatMap((family, index) => [
      [`${family}-remaining`, remaining[index]],
      [`${family}-reset`, String(START_TIME / 1000 + 60 * (index + 1))],
    ]);
    stubResponse('create', 429, undefined, Object.fromEntries(headers));
    expect(await provider.create(createDraft('hi'), allowSend)).toEqual({
      kind: 'wait',
      reason: expect.any(String),
      until,
    });
  });

  test('waits only for Retry-After when the body names an exhausted one-second limit', async () => {
    const { provider, stubResponse } = await createFixture();
    stubResponse(
      'create',
      429,
      { limit_window: '1s', remaining: 0 },
      { 'x-rate-limit-remaining': '9', 'retry-after': '1' },
    );
    expect(await provider.create(createDraft('hi'), allowSend)).toMatchObject({
      kind: 'wait',
      until: START_TIME + 1000,
    });
  });

  test('with OAuth 1.0a keys that X rejects names the keys and the end date', async () => {
    const { account, createProvider } = await createFixture({ acceptsOAuth1: false });
    const provider = createProvider({ ...account.oauth1Keys, client_id: undefined });
    expect(await provider.create(createDraft('hi'), allowSend)).toEqual(
      matchFailure('operator', /api_key.*clock.*2027-03-31/),
    );
  });

  test('accepts 20 photos', async () => {
    const { account, provider, publishDraft, uploadImage } = await createFixture();
    const { maxImages } = unwrapOutcome(await provider.getFormat());
    await publishDraft(createDraft('', await Promise.all(Array.from({ length: maxImages }, uploadImage))));
    expect(account.getTimeline()[0].media).toHaveLength(20);
  });

  test('returns an id that comes with errors, and sends no further request', async () => {
    const { x, publishDraft, stubResponse } = await createFixture();
    stubResponse('create', 201, { data: { id: '77' }, errors: [createProblemBody('resource-not-found')] });
    expect(await publishDraft(createDraft('hi'))).toEqual({ id: '77', url: 'https://x.com/i/status/77' });
    expect(x.requests).toHaveLength(1);
  });

  test('is retryable if X does not show a recent parent, but not an old one', async () => {
    const { account, provider, clock, publishDraft } = await createFixture();
    const parent = await publishDraft(createDraft('parent'));
    account.deleteManually(parent.id);
    expect(await provider.create(createDraft('reply', [], parent), allowSend)).toMatchObject({ kind: 'not-sent' });
    await clock.sleep(MINUTE);
    expect(await provider.create(createDraft('reply', [], parent), allowSend)).toMatchObject({
      cause: 'parent-missing',
    });
  });

  test('omits a byte order mark, which X rejects', async () => {
    const { x, publishDraft } = await createFixture();
    await publishDraft(createDraft('\ufeffpasted'));
    expect(x.requests[0]?.body).toEqual({ text: 'pasted' });
  });
});

describe('an edit', () => {
  test('is rejected without Premium, and after its window', async () => {
    const { account, provider, clock, publishDraft } = await createFixture({ premium: false });
    const remotePost = await publishDraft(createDraft('before'));
    expect(await provider.edit(remotePost, createDraft('after'), allowSend)).toEqual(
      matchFailure('refused', /Premium subscription/, 'not-editable'),
    );
    account.settings.premium = true;
    await clock.sleep(31 * MINUTE);
    expect(await provider.edit(remotePost, createDraft('after'), allowSend)).toEqual(
      matchFailure('refused', /window/, 'not-editable'),
    );
  });

  test.each([
    [403, { detail: 'You are not permitted to perform this action.' }, 'refused'],
    [403, createProblemBody('client-forbidden', 'Editing needs Premium.'), 'refused'],
    [402, createProblemBody('credits', 'No credits.'), 'operator'],
    [500, {}, 'unknown'],
  ])('with the response %i %j is %s', async (status, body, kind) => {
    const { provider, publishDraft, stubResponse } = await createFixture();
    stubResponse('edit', status, body);
    expect(
      await provider.edit(await publishDraft(createDraft('before')), createDraft('after'), allowSend),
    ).toMatchObject({
      kind,
    });
  });
});

test.each([
  [200, { data: { deleted: false } }],
  [403, { detail: 'Forbidden' }],
])('a delete with the response %i %j succeeds only if the post is deleted', async (status, body) => {
  const { account, provider, publishDraft, stubResponse } = await createFixture();
  const remotePost = await publishDraft(createDraft('hi'));
  stubResponse('delete', status, body);
  expect(await provider.remove(remotePost, allowSend)).toMatchObject({ kind: 'refused' });
  account.deleteManually(remotePost.id);
  stubResponse('delete', status, body);
  expect(await provider.remove(remotePost, allowSend)).toMatchObject({ kind: 'done' });
});

describe('an upload', () => {
  const video = { kind: 'video', mimeType: 'video/mp4', bytes: createVideo(9_000_000, 7) } as const;
  const clip = { ...video, bytes: createVideo() };

  test('of a video is sent in chunks, and polled at the interval that X reports', async () => {
    const { x, account, provider, clock, publishDraft } = await createFixture({ processingPolls: 2 });
    const upload = unwrapOutcome(await provider.upload(video, { alt: 'A clip' }, allowSend));
    const steps = x.requests.map(({ path }) => path.split('/').at(-1)).join(' ');
    expect(steps).toBe('initialize append append append finalize upload upload upload metadata');
    expect(clock.now()).toBe(START_TIME + 3000);
    expect(upload.expiresAt).toBe(START_TIME + 86_400_000);
    await publishDraft(createDraft('', [upload]));
    const [shown] = account.getTimeline()[0]?.media ?? [];
    expect(shown?.alt).toBe('A clip');
    expect(shown?.bytes.equals(video.bytes)).toBe(true);
  });

  test('of an animated GIF has its own category', async () => {
    const { x, provider } = await createFixture();
    const bytes = await createImage({ format: 'gif' });
    unwrapOutcome(
      await provider.upload({ kind: 'image', mimeType: 'image/gif', bytes, animated: true }, {}, allowSend),
    );
    expect(x.requests[0]?.body.media_category).toBe('tweet_gif');
  });

  test('that fails in processing is rejected', async () => {
    const { provider } = await createFixture({ processingFails: true });
    expect(await provider.upload(clip, {}, allowSend)).toEqual(matchFailure('refused', /could not process/));
  });

  test.each([
    ['upload', 413, 'too large', 'refused'],
    ['processing', 503, {}, 'not-sent'],
    ['metadata', 500, {}, 'not-sent'],
    ['metadata', 200, { errors: [createProblemBody('invalid-request')] }, 'not-sent'],
  ] as const)('whose %s gets the response %i %j is %s', async (operation, status, body, kind) => {
    const { provider, stubResponse } = await createFixture();
    stubResponse(operation, status, body);
    expect(await provider.upload(clip, { alt: 'A clip' }, allowSend)).toMatchObject({ kind });
  });
});

test('a like that the plan does not allow is rejected without an account failure', async () => {
  const { provider, publishDraft, stubResponse } = await createFixture();
  const remotePost = await publishDraft(createDraft('hi'));
  stubResponse('like', 403, { detail: 'Your account is not permitted to access this feature.' });
  expect(await provider.like(remotePost, allowSend)).toEqual(matchFailure('refused', /plan that has them/));
});

test('an edit of a post older than any edit window makes no request', async () => {
  const { x, clock, provider, publishDraft } = await createFixture();
  const remotePost = await publishDraft(createDraft('hi'));
  await clock.sleep(HOUR + MINUTE);
  expect(await provider.edit(remotePost, createDraft('hello'), allowSend)).toEqual(
    matchFailure('refused', /too old/, 'not-editable'),
  );
  expect(x.requests).toHaveLength(1);
});
