import { DAY, HOUR } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createImages, createParagraph, createThreadText } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMediaBytes, getWriteTypes } from '../support/networks.ts';
import { getMessageRef } from '../support/updates.ts';

test('an edit is applied on each network, and keeps the image', async () => {
  const { accounts, sky, post, edit, getStatuses } = await createMirroringEnvironment();
  const [photo] = await createImages(1);
  const message = await post({ text: 'Frist', photo });
  const originalUrl = sky.getTimeline()[0]?.url;
  await edit(message, 'First');
  for (const account of accounts) {
    expect(account.getTexts()).toEqual(['First']);
    expect(getMediaBytes(account)).toEqual([[photo]]);
  }
  expect(sky.getTimeline()[0]?.url).toBe(originalUrl);
  for (const account of accounts) expect(getWriteTypes(account)).toEqual(['create', 'edit']);
  expect(await getStatuses(message)).toEqual({ sky: 'published', toot: 'published', bird: 'published' });
});

test('a duplicate, a late original and an edit that changes nothing cause no request', async () => {
  const { sandbox, toot, post, edit, countRequests, waitUntilIdle } = await createMirroringEnvironment();
  const message = await post('Frist');
  await edit(message, 'First');
  const requestCount = countRequests();
  sandbox.telegram.push({ channel_post: message });
  await edit(message);
  await edit(message, { text: 'First', entities: [{ type: 'bold', offset: 0, length: 5 }] });
  await waitUntilIdle();
  expect(countRequests()).toBe(requestCount);
  expect(toot.getTexts()).toEqual(['First']);
});

test('an edit after the edit window is reported as outdated, and `replace` publishes it again', async () => {
  const { accounts, sky, toot, bird, clock, post, edit, restart, listPublications, call } =
    await createMirroringEnvironment();
  const message = await post('Frist');
  await restart(() => clock.advance(DAY + HOUR));
  await edit(message, 'First');
  expect(accounts.map((account) => account.getTexts())).toEqual([['Frist'], ['First'], ['Frist']]);
  expect(sky.listRecords()).toMatchObject([{ value: { text: 'Frist' } }]);
  expect(await listPublications(message)).toMatchObject([
    { status: 'outdated', cause: 'edit-too-late' },
    { status: 'published' },
    { status: 'outdated', cause: 'edit-rejected', reason: expect.stringContaining('too old') },
  ]);

  const replaced = await call('publications.replace', { ref: getMessageRef(message) });
  expect(replaced.map((row) => row.status)).toEqual(['published', 'published']);
  for (const account of accounts) expect(account.getTexts()).toEqual(['First']);
  expect(getWriteTypes(toot)).toEqual(['create', 'edit']);
  expect(getWriteTypes(bird)).toEqual(['create', 'delete', 'create']);
});

test('an edit of a thread changes the parts that changed, and adds or removes parts at the end', async () => {
  const { accounts, sky, toot, post, edit } = await createMirroringEnvironment();
  const message = await post(createThreadText('aaaa', 'bbbb'));
  await edit(message, createThreadText('aaaa', 'BBBB', 'cccc'));
  expect(getWriteTypes(toot)).toEqual(['create', 'create', 'edit', 'create']);
  for (const account of [sky, toot]) {
    const posts = account.getTimeline();
    expect(account.getTexts()).toEqual(['aaaa', 'BBBB', 'cccc'].map(createParagraph));
    expect(posts.map((part) => part.replyTo)).toEqual([undefined, posts[0]?.id, posts[1]?.id]);
  }
  await edit(message, createThreadText('aaaa'));
  for (const account of accounts) expect(account.getTexts()).toEqual([createParagraph('aaaa')]);
});

test('a thread that fails midway resumes at that part', async () => {
  const { sandbox, accounts, post, call, getStatuses } = await createMirroringEnvironment();
  for (const { faults } of [sandbox.bluesky, sandbox.mastodon, sandbox.x]) {
    faults.once({ operation: 'create', skip: 1 }, { kind: 'status', status: 400 });
  }
  const message = await post(createThreadText('aaaa', 'bbbb', 'cccc'));
  expect(await getStatuses(message)).toEqual({ sky: 'failed', toot: 'failed', bird: 'failed' });
  await call('publications.retry', { ref: getMessageRef(message) });
  for (const account of accounts) {
    expect(account.history.map((entry) => entry.text)).toEqual(['aaaa', 'bbbb', 'cccc'].map(createParagraph));
  }
});

test('an edit does not re-create a remote post that was deleted manually', async () => {
  const { accounts, post, edit, listPublications } = await createMirroringEnvironment();
  const message = await post('Frist');
  for (const account of accounts) account.deleteManually(account.getTimeline()[0]?.id ?? '');
  await edit(message, 'First');
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
  for (const row of await listPublications(message)) expect(row.status).not.toBe('published');
});

test.each([
  ['replace', ['First'], 'published'],
  ['reply', ['Frist', expect.stringMatching(/^Correction:\s+First$/)], 'published'],
  ['ignore', ['Frist'], 'outdated'],
])('edits: %s', async (edits, texts, status) => {
  const { accounts, post, edit, getStatuses } = await createMirroringEnvironment({ route: { edits } });
  const message = await post('Frist');
  await edit(message, 'First');
  await edit(message);
  for (const account of accounts) {
    const [first, second] = account.getTimeline();
    expect(account.getTexts()).toEqual(texts);
    expect(getWriteTypes(account)).not.toContain('edit');
    if (second) expect(second.replyTo).toBe(first?.id);
  }
  expect(await getStatuses(message)).toEqual({ sky: status, toot: status, bird: status });
});

test('a delay leaves time for an edit, and keeps the order', async () => {
  const { toot, clock, post, edit, getPublication, restart } = await createMirroringEnvironment({
    route: { delay_seconds: 600 },
  });
  const message = await post('Frist');
  await post('Second');
  await edit(message, 'First');
  expect(await getPublication(message, 'sky')).toMatchObject({
    status: 'waiting',
    retry_at: expect.any(String),
    cause: 'delayed',
  });
  await restart(() => clock.advance(HOUR));
  expect(toot.history.map((entry) => entry.text)).toEqual(['First', 'Second']);
});

test('a reply continues the thread of its parent post', async () => {
  const { channel, accounts, waitUntilIdle } = await createMirroringEnvironment();
  const parent = channel.post(createThreadText('aaaa', 'bbbb'));
  channel.post('Unrelated');
  channel.post({ text: 'More', replyTo: parent });
  await waitUntilIdle();
  for (const account of accounts) {
    const posts = account.getTimeline();
    expect(posts.slice(2).map(({ text, replyTo }) => [text, replyTo])).toEqual([
      ['Unrelated', undefined],
      ['More', posts[1]?.id],
    ]);
  }
});

test('a reply to a post that was not mirrored is published as a top-level post', async () => {
  const { accounts, post } = await createMirroringEnvironment({ route: { hashtags: { exclude: ['no'] } } });
  await post({ text: 'More', replyTo: await post('#no') });
  for (const account of accounts) expect(account.getTimeline()).toMatchObject([{ text: 'More', replyTo: undefined }]);
});

test('an edit waits at most two seconds behind a backlog', async () => {
  const { sandbox, channel, toot, sky, clock, post, call, waitUntilIdle } = await createMirroringEnvironment();
  const first = await post('First');
  await call('accounts.pause', { account: 'toot' });
  for (let count = 0; count < 9; count++) channel.post(`Post ${count}`);
  await waitUntilIdle();

  const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'before');
  const resumed = call('accounts.resume', { account: 'toot' });
  await hold.arrived;
  channel.edit(first, { text: 'Edited' });
  await sandbox.waitFor(() => sky.getTexts().includes('Edited'));
  clock.advance(2000);
  hold.release();
  await resumed;
  await waitUntilIdle();
  expect(getWriteTypes(toot).indexOf('edit')).toBe(2);
});
