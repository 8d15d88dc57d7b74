import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { VERIFICATION_DELAY_MS } from '@tgmirror/publication';
import { describe, expect, test } from 'vitest';
import { createThreadText } from '../support/content.ts';
import { ACCOUNT_NAMES, CREATE, createManualEnvironment, RECONCILE_MS } from './fixture.ts';

const THREAD = createThreadText('aaaa', 'bbbb', 'cccc');
const getThreadText = (account) => account.getTexts().join('\n\n');

/** Publishes `text` on X, which stores part `index`, loses the response, and lists the part after `lagMs`. */
async function createHeldPost(text, { index = 0, lagMs = 10 * MINUTE } = {}) {
  const environment = await createManualEnvironment('bird');
  const { bird, call, toSelector } = environment;
  bird.settings.timelineLagMs = lagMs;
  const applyWrite = environment.deferWrite({ ...CREATE, skip: index });
  const message = await environment.post(text);
  await applyWrite();
  await environment.advanceClock(RECONCILE_MS);
  return {
    ...environment,
    urls: bird.getTimeline().map(({ url }) => url),
    getRow: () => environment.getPublication(message),
    retract: () => call('publications.retract', toSelector(message)),
    resolve: (choice) => call('publications.resolve', { ...toSelector(message), ...choice }),
  };
}

describe('the retraction of a held post that X lists late', () => {
  const UNCONFIRMED = { reason: expect.stringContaining('A copy may still be public') };

  test('deletes the known parts at once, and the last part when it is listed', async () => {
    const { bird, retract, advanceClock, getRow } = await createHeldPost(THREAD, { index: 1 });
    expect(await retract()).toMatchObject([{ status: 'waiting', ...UNCONFIRMED }]);
    expect(bird.getTexts()).toEqual([createThreadText('bbbb')]);
    await advanceClock(10 * MINUTE);
    expect(bird.getTexts()).toEqual([]);
    expect((await getRow()).status).toBe('retracted');
  });

  test('is held after an hour, and deletes the post that the operator links', async () => {
    const { bird, urls, retract, resolve, advanceClock, getRow } = await createHeldPost('False', { lagMs: 9 * HOUR });
    await retract();
    await advanceClock(HOUR);
    expect(await getRow()).toMatchObject({ status: 'held', ...UNCONFIRMED });
    expect(await resolve({ url: urls })).toMatchObject([{ status: 'retracted' }]);
    expect(bird.getTexts()).toEqual([]);
  });

  test('deletes the post although the operator had dropped it', async () => {
    const { bird, retract, resolve, advanceClock } = await createHeldPost('False');
    await resolve({ drop: true });
    await advanceClock(HOUR);
    expect(await retract()).toMatchObject([{ status: 'retracted' }]);
    expect(bird.getTexts()).toEqual([]);
  });
});

describe('resolving by URL', () => {
  test.each([
    { given: 'the part in doubt', from: 1 },
    { given: 'all existing parts', from: 0 },
  ])('continues a held thread, given $given', async ({ from }) => {
    const { bird, urls, resolve, getRow } = await createHeldPost(THREAD, { index: 1 });
    expect((await getRow()).reason).toContain('Part 2 of the thread');
    const [row] = await resolve({ url: urls.slice(from) });
    const ids = bird.getTimeline().map(({ id }) => id);
    expect(getThreadText(bird)).toBe(THREAD);
    expect(bird.getTimeline().map(({ replyTo }) => replyTo)).toEqual([undefined, ids[0], ids[1]]);
    expect(row).toMatchObject({ status: 'published', urls: ids.map((id) => expect.stringContaining(id)) });
  });

  test.each([
    { indexes: [0], message: 'Give the URL of part 2' },
    { indexes: [1, 1], message: 'given twice' },
    { indexes: [1, 0], message: 'is part 1' },
  ])('rejects the URLs of parts $indexes, even with yes', async ({ indexes, message }) => {
    const { bird, urls, resolve, getRow } = await createHeldPost(THREAD, { index: 1 });
    await expect(resolve({ url: indexes.map((index) => urls[index]), yes: true })).rejects.toThrow(message);
    expect((await getRow()).status).toBe('held');
    expect(bird.getTexts()).toHaveLength(2);
  });

  test('links a post with another text only with yes', async () => {
    const { bird, call, resolve, getRow } = await createHeldPost('Storm warning');
    await call('x.create_post', { text: 'Unrelated' });
    const { url } = bird.getTimeline()[1];
    await expect(resolve({ url })).rejects.toMatchObject({
      code: 'conflict',
      message: expect.stringMatching(/"Unrelated".*"Storm warning".*--yes/),
    });
    expect(await getRow()).toMatchObject({ status: 'held', urls: [] });
    expect(await resolve({ url, yes: true })).toMatchObject([{ status: 'published' }]);
    expect(bird.getTexts()).toEqual(['Storm warning', 'Unrelated']);
  });

  test('recognizes a text whose links and entities X has rewritten', async () => {
    const { urls, resolve } = await createHeldPost('Q&A <live> at https://example.org/a?b=1 and example.com');
    expect(await resolve({ url: urls })).toMatchObject([{ status: 'published' }]);
  });
});

describe("a post that Mastodon's spam filter discards", () => {
  async function createFilteredAccount() {
    const environment = await createManualEnvironment('toot');
    environment.toot.settings.spammyTexts = ['spam'];
    return environment;
  }

  test('is failed within a minute, by one read for all new posts and one for itself', async () => {
    const { toot, post, advanceClock, getPublication, countRequests, call, toSelector } = await createFilteredAccount();
    const messages = [await post('One'), await post('Spam'), await post('Two'), await post('Three')];
    expect(countRequests('read')).toBe(0);
    await advanceClock(VERIFICATION_DELAY_MS);
    const rows = await Promise.all(messages.map(getPublication));
    expect(rows.map(({ status }) => status)).toEqual(['published', 'failed', 'published', 'published']);
    expect(rows[1]).toMatchObject({ cause: 'dropped', urls: [] });
    await advanceClock(HOUR);
    // The account has no older post, so its timeline ends with an empty page.
    expect(countRequests('read')).toBe(3);

    toot.settings.spammyTexts = [];
    await call('publications.retry', toSelector(messages[1]));
    expect(toot.getTexts()).toEqual(['One', 'Two', 'Three', 'Spam']);
  });

  test('is continued from the discarded part of a thread by an edit', async () => {
    const { toot, post, edit, advanceClock, getPublication } = await createFilteredAccount();
    const message = await post(createThreadText('aaaa', 'spam'));
    await advanceClock(VERIFICATION_DELAY_MS);
    expect(await getPublication(message)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('Part 2'),
    });
    await edit(message, THREAD);
    expect(getThreadText(toot)).toBe(THREAD);
  });

  test('is detected after a failed read, and a slow read delays no new post', async () => {
    const { toot, network, post, advanceClock, getPublication } = await createFilteredAccount();
    const message = await post('Spam');
    network.faults.once({ operation: 'read' }, { kind: 'status', status: 503 });
    await advanceClock(VERIFICATION_DELAY_MS);
    expect((await getPublication(message)).status).toBe('published');

    const hold = network.faults.hold({ operation: 'read' }, 'before');
    const verified = advanceClock(70 * SECOND);
    await hold.arrived;
    await post('Next');
    expect(toot.getTexts()).toEqual(['Next']);
    hold.release();
    await verified;
    expect((await getPublication(message)).cause).toBe('dropped');
  });
});

describe.each(ACCOUNT_NAMES)('lengthening a thread on %s', (name) => {
  test.each([
    { deleted: 'its first part', count: 1 },
    { deleted: 'every part', count: 2 },
  ])('posts nothing if $deleted was deleted there, and replace publishes it whole', async ({ count }) => {
    const { account, post, edit, getPublication, call, toSelector } = await createManualEnvironment(name);
    const message = await post(createThreadText('aaaa', 'bbbb'));
    for (const { id } of account.getTimeline().slice(0, count)) account.deleteManually(id);
    const remaining = account.getTexts();
    await edit(message, THREAD);
    expect(account.getTexts()).toEqual(remaining);
    expect(await getPublication(message)).toMatchObject({ status: 'failed', cause: 'deleted' });
    await call('publications.replace', toSelector(message));
    expect(getThreadText(account)).toBe(THREAD);
  });
});
