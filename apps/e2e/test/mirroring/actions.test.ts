import { readdirSync } from 'node:fs';
import { createImage } from '@tgmirror/sandbox';
import { type OpenOptions, open } from 'tgmirror';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createImages } from '../support/content.ts';
import { getMediaBytes, listRequests } from '../support/networks.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

/** Opens the public library in a test environment, with no worker. */
async function openLibrary({ config: overrides, ...options }: OpenOptions & { config?: object } = {}) {
  const environment = await createTestEnvironment({ route: { hashtags: { exclude: ['no'] } } });
  const config = {
    ...environment.config,
    data_dir: `${environment.directory}/data`,
    log_level: 'silent',
    ...overrides,
  } as const;
  const tgmirror = await open({ ...options, config });
  onTestFinished(() => tgmirror.close());
  return { ...environment, call: tgmirror.call, catchUp: tgmirror.catchUp };
}

describe.each([
  ['bluesky', 'sky'],
  ['mastodon', 'toot'],
  ['x', 'bird'],
] as const)('on %s', (provider, name) => {
  test('a message of any age is published once, only on that network, before the action returns', async () => {
    const environment = await openLibrary();
    const message = { ...environment.channel.post({ text: 'Old', date: 1_700_000_000 }) };
    const action = `${provider}.mirror_telegram_message` as const;
    expect(await environment.call(action, { message, dry_run: true })).toMatchObject({ status: 'dry_run' });
    expect(await environment.call('messages.list', {})).toEqual([]);

    const result = await environment.call(action, { message });
    expect(result).toEqual({
      action,
      status: 'published',
      reason: null,
      source_key: expect.any(String),
      source_version: expect.any(String),
      publications: [expect.objectContaining({ account: name, urls: [expect.any(String)] })],
      media_omissions: [],
    });
    await environment.call(action, { update: { update_id: 1, channel_post: message } });
    expect(environment.accounts.flatMap((account) => account.history.map(() => account.name))).toEqual([name]);
  });

  test('a 429 reaches the caller with retry_at, and the publication waits', async () => {
    const { sandbox, channel, call } = await openLibrary();
    sandbox[provider].faults.add({ operation: 'create' }, { kind: 'rate-limit', until: Date.now() + 60_000 });
    await expect(
      call(`${provider}.mirror_telegram_message`, { message: { ...channel.post('Hi') } }),
    ).rejects.toMatchObject({ code: 'rate_limited', details: { status: 'waiting', retry_at: expect.any(String) } });
  });

  test('native actions post, reply, like, repost and delete', async () => {
    const { call, [name]: account } = await openLibrary();
    const image = await createImage();
    const images = [{ base64: image.toString('base64'), alt: 'Hills' }];
    const created = await call(`${provider}.create_post`, { text: 'Hi https://example.com/ #tag', images });
    const url = created.publications[0]?.urls[0] ?? '';
    await call(`${provider}.create_post`, { text: 'Again', reply_to: url });
    const [first] = account.getTimeline();
    expect(account.getTimeline()).toMatchObject([
      { links: ['https://example.com/'], tags: ['tag'], media: [{ bytes: image, alt: 'Hills' }] },
      { text: 'Again', replyTo: first?.id },
    ]);
    for (const verb of ['like', 'repost', 'delete_post'] as const) await call(`${provider}.${verb}`, { url });
    expect([...account.likes]).toEqual([first?.id]);
    expect([...account.reposts]).toEqual([first?.id]);
    expect(account.getTexts()).toEqual(['Again']);
  });

  test('a native action with an unknown outcome is reported, not repeated', async () => {
    const { sandbox, call, catchUp, [name]: account } = await openLibrary();
    sandbox[provider].faults.once({ operation: 'create' }, { kind: 'lose-response' });
    await expect(call(`${provider}.create_post`, { text: 'Hi' })).rejects.toMatchObject({ code: 'unknown_outcome' });
    await catchUp();
    expect(listRequests(sandbox[provider], 'create')).toHaveLength(1);
    expect(account.getTexts()).toEqual(['Hi']);
  });
});

test("the route's filter applies, and `account` replaces a route only for public channels", async () => {
  const { sandbox, channel, toot, call } = await openLibrary();
  const mirrorMessage = async (message: object, account?: string) =>
    (await call('mastodon.mirror_telegram_message', { message: { ...message }, account })).status;
  const other = sandbox.telegram.addChannel({ username: 'other' });
  expect(await mirrorMessage(channel.post('#no'), 'toot')).toBe('skipped');
  expect(await mirrorMessage(other.post('Unrouted'))).toBe('skipped');
  expect(await mirrorMessage(sandbox.telegram.addChannel().post('Private'), 'toot')).toBe('skipped');
  expect(await mirrorMessage(sandbox.telegram.addUser({ username: 'someone' }).post('Person'), 'toot')).toBe('skipped');
  expect(await mirrorMessage(other.post('Explicit'), 'toot')).toBe('published');
  await expect(mirrorMessage(other.post('Wrong'), 'sky')).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringMatching(/^account: "sky".*bluesky/),
  });
  expect(toot.getTexts()).toEqual(['Explicit']);
});

test('an album waits for its flush, and a dry run keeps it', async () => {
  const { channel, sky, toot, call } = await openLibrary({ config: { timing: { album_settle_ms: 0 } } });
  const photos = await createImages(2);
  for (const part of channel.postAlbum(photos.map((photo) => ({ photo })))) {
    for (const provider of ['mastodon', 'bluesky'] as const) {
      expect(await call(`${provider}.mirror_telegram_message`, { message: { ...part } })).toMatchObject({
        status: 'waiting',
      });
    }
  }
  expect(await call('mastodon.flush_due_media_groups', { dry_run: true })).toMatchObject({ status: 'dry_run' });
  expect(await call('mastodon.flush_due_media_groups', {})).toMatchObject({ status: 'published' });
  expect(await call('mastodon.flush_due_media_groups', {})).toMatchObject({ status: 'skipped' });
  expect(getMediaBytes(toot)).toEqual([photos]);
  expect(getMediaBytes(sky)).toEqual([]);
  await call('bluesky.flush_due_media_groups', {});
  expect(getMediaBytes(sky)).toEqual([photos]);
});

test('in a list, a failure runs its on_error actions, and stops the list unless stop_on_error is false', async () => {
  const { toot, call } = await openLibrary();
  const createPostAction = (text: string) => ({ action: 'mastodon.create_post', params: { text } });
  const createActions = (run: number) => [
    { ...createPostAction(''), on_error: [createPostAction(`Handled ${run}`)] },
    createPostAction(`Next ${run}`),
  ];
  await expect(call('actions', { actions: createActions(1) })).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining('text: '),
  });
  const results = await call('actions', { actions: createActions(2), stop_on_error: false });
  expect(results.map((result) => result.status)).toEqual(['failed', 'published', 'published']);
  await expect(call('actions', { actions: [createPostAction('Never'), { action: 'x.typo' }] })).rejects.toMatchObject({
    code: 'not_found',
    message: expect.stringContaining('x.typo'),
  });
  expect(toot.getTexts()).toEqual(['Handled 1', 'Handled 2', 'Next 2']);
});

test('a list that fails after a post returns conflict, so that the caller does not retry it', async () => {
  const { sandbox, call } = await openLibrary();
  await sandbox.x.stop();
  const actions = ['mastodon', 'x'].map((network) => ({ action: `${network}.create_post`, params: { text: 'Hi' } }));
  await expect(call('actions', { actions })).rejects.toMatchObject({ code: 'conflict' });
  await expect(call('actions', { actions: actions.slice(1) })).rejects.toMatchObject({ code: 'unavailable' });
});

test('a private post is rejected on a network where every post is public', async () => {
  const { accounts, call } = await openLibrary();
  const post = { text: 'Private', visibility: 'private' } as const;
  await expect(call('bluesky.create_post', post)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining('visibility: '),
  });
  await expect(call('x.create_post', post)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringContaining('visibility: '),
  });
  await call('mastodon.create_post', post);
  expect(accounts.map((account) => account.getTexts())).toEqual([[], ['Private'], []]);
});

test('an error for a number out of range names the limit', async () => {
  const { call } = await openLibrary();
  await expect(call('schedules.add', { name: 'a', limit: 101 })).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringMatching(/^limit: .*100/),
  });
  await expect(call('messages.list', { limit: 'many' })).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringMatching(/^limit: .*(number|integer)/),
  });
});

test('a stateless call rejects an edit', async () => {
  const { channel, toot, call } = await openLibrary({ stateless: true });
  const update = { update_id: 1, edited_channel_post: channel.edit(channel.post('10'), '20') };
  await expect(call('mastodon.mirror_telegram_message', { update })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('stateless'),
  });
  expect(toot.history).toEqual([]);
});

test("a stateless call writes no file, and downloads Telegram's files through a gateway", async () => {
  const bytes = await createImage();
  const files = { download: async () => ({ kind: 'file', bytes }) as const };
  const { directory, channel, toot, call } = await openLibrary({ stateless: true, files, config: { telegram: {} } });
  await call('mastodon.mirror_telegram_message', { message: { ...channel.post({ photo: bytes }) } });
  expect(getMediaBytes(toot)).toEqual([[bytes]]);
  expect(readdirSync(directory)).toEqual(['tgmirror.yaml']);
});

test('with no gateway and no token, the text is published and the omission is reported', async () => {
  const { channel, bird, call } = await openLibrary({ config: { telegram: {} } });
  const photo = await createImage();
  const mirrorMessage = (text: string, media_required?: boolean) =>
    call('x.mirror_telegram_message', { message: { ...channel.post({ text, photo }) }, media_required });
  expect(await mirrorMessage('Look')).toMatchObject({ status: 'published', media_omissions: [{ account: 'bird' }] });
  await expect(mirrorMessage('Required', true)).rejects.toMatchObject({ details: { status: 'failed' } });
  expect(bird.getTexts()).toEqual(['Look\n\nPhoto on Telegram']);
});
