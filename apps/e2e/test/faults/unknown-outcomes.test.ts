import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { generateWords } from '../support/content.ts';
import { extractWords, getWriteTypes } from '../support/networks.ts';
import { ingestMessages } from '../support/updates.ts';
import { ACCOUNT_NAMES, CREATE, createManualEnvironment, RECONCILE_MS } from './fixture.ts';

describe.each(ACCOUNT_NAMES)('on %s', (name) => {
  test.each(['lose-response', 'apply-then-fail'] as const)(
    'a thread part is published once after the fault %s',
    async (kind) => {
      const { network, account, post, advanceClock, getPublication } = await createManualEnvironment(name);
      network.faults.once({ ...CREATE, skip: 1 }, { kind });
      const message = await post(generateWords('word', 170));
      await advanceClock(2 * SECOND);
      expect(extractWords(account.getTimeline())).toBe(generateWords('word', 170));
      expect(await getPublication(message)).toMatchObject({
        status: 'published',
        urls: { length: account.history.length },
      });
    },
  );

  test('an edit whose response is lost is applied once', async () => {
    const { network, account, post, edit, advanceClock, getPublication } = await createManualEnvironment(name);
    const message = await post('Draft');
    network.faults.once({ operation: ['create', 'edit'] }, { kind: 'lose-response' });
    await edit(message, 'Final');
    await advanceClock(2 * SECOND);
    expect(account.getTexts()).toEqual(['Final']);
    expect(account.history.filter(({ text }) => text === 'Final')).toHaveLength(1);
    expect((await getPublication(message))?.status).toBe('published');
  });
});

describe.each(['toot', 'bird'] as const)('reading back on %s', (name) => {
  test('finds a post that is applied late, and blocks the chat and a newer version until then', async () => {
    const { network, account, post, edit, advanceClock, countRequests, deferWrite } =
      await createManualEnvironment(name);
    const applyWrite = deferWrite(CREATE);
    await edit(await post('First'), 'First, edited');
    await post('Second');
    await advanceClock(MINUTE);
    expect(countRequests('create')).toBe(1);
    expect(countRequests('edit')).toBe(0);
    await applyWrite();
    await advanceClock(MINUTE);
    expect(account.history.map(({ text }) => text)).toEqual(['First', 'First, edited', 'Second']);
    expect(network.requests.filter(({ status }) => status === 403)).toEqual([]);
  });

  test('does not match an earlier post with the same text', async () => {
    const { network, post, getPublication } = await createManualEnvironment(name);
    await post('Good morning');
    network.faults.once(CREATE, { kind: 'reset' });
    expect(await getPublication(await post('Good morning'))).toMatchObject({ status: 'waiting', urls: [] });
  });

  test('holds identical posts when one remote post matches both', async () => {
    const { network, account, channel, getPublication, publishDue, ...mirror } = await createManualEnvironment(name, {
      chats: ['sport'],
    });
    const identicalPosts = [channel.post('Goal'), ...mirror.chats.map((chat) => chat.post('Goal'))];
    network.faults.once(CREATE, { kind: 'reset' });
    network.faults.once(CREATE, { kind: 'lose-response' });
    await ingestMessages(mirror, ...identicalPosts);
    await publishDue();
    await mirror.advanceClock(RECONCILE_MS);
    for (const message of identicalPosts)
      expect(await getPublication(message)).toMatchObject({
        status: 'held',
        cause: 'unknown',
        reason: expect.stringContaining(account.getTimeline()[0]?.id),
      });
    expect(account.getTexts()).toEqual(['Goal']);
  });

  test('does not treat a failed scan as proof of absence', async () => {
    const { network, post, advanceClock, getPublication, countRequests } = await createManualEnvironment(name);
    network.faults.once(CREATE, { kind: 'reset' });
    network.faults.add({ operation: 'read' }, { kind: 'status', status: 503 });
    const message = await post('Hello');
    await advanceClock(2 * RECONCILE_MS);
    expect(countRequests('create')).toBe(1);
    expect((await getPublication(message))?.status).toBe('waiting');
  });
});

describe('X', () => {
  test('a post is found despite lag, paging, empty pages, t.co links, escapes and the media link', async () => {
    const { bird, network, post, advanceClock, getPublication, countRequests, chats, channel, publishDue, ...mirror } =
      await createManualEnvironment('bird', {
        chats: ['sport'],
      });
    Object.assign(bird.settings, { timelineLagMs: 30 * SECOND, pageSize: 2, emptyPages: true });
    network.faults.once(CREATE, { kind: 'lose-response' });
    const message = await post({ text: 'Q&A <live> at https://example.com/a?b=1&c=2', photo: await createImage() });
    await ingestMessages(
      mirror,
      ...chats.flatMap((chat) => ['One', 'Two', 'Three', 'Four'].map((text) => chat.post(text))),
    );
    await publishDue();
    expect((await getPublication(message))?.status).toBe('waiting');
    await advanceClock(MINUTE);
    expect((await getPublication(message))?.urls).toEqual([expect.stringContaining(String(bird.history[0]?.id))]);
    expect(countRequests('create')).toBe(5);
  });

  test('an absent post is held and never sent again, and later posts are published', async () => {
    const { bird, network, post, advanceClock, getPublication } = await createManualEnvironment('bird');
    network.faults.once(CREATE, { kind: 'status', status: 503 });
    const message = await post('First');
    await post('Second');
    await advanceClock(RECONCILE_MS - 30 * SECOND);
    expect(bird.getTexts()).toEqual([]);
    expect((await getPublication(message))?.status).toBe('waiting');
    await advanceClock(HOUR);
    expect(await getPublication(message)).toMatchObject({ status: 'held', cause: 'unknown' });
    expect(bird.getTexts()).toEqual(['Second']);
  });

  test('a rejection as a duplicate does not count as success', async () => {
    const { post, getPublication } = await createManualEnvironment('bird');
    await post('Good morning');
    const duplicate = await getPublication(await post('Good morning'));
    expect(duplicate).toMatchObject({
      status: 'failed',
      urls: [],
      cause: 'rejected',
      reason: expect.stringContaining('duplicate'),
    });
  });
});

describe('Mastodon', () => {
  test.each(['correct', 'ignored'] as const)(
    'a lost response causes no duplicate when idempotency keys are %s and expired',
    async (idempotency) => {
      const { toot, network, post, advanceClock, getPublication, countRequests } =
        await createManualEnvironment('toot');
      toot.settings.idempotency = idempotency;
      network.faults.once(CREATE, { kind: 'lose-response' });
      network.faults.once({ operation: 'read' }, { kind: 'reset' });
      const message = await post('Hello');
      await advanceClock(2 * HOUR);
      expect(countRequests('create')).toBe(1);
      expect((await getPublication(message))?.status).toBe('published');
    },
  );

  test('a post is sent again with the same key, and only after it is proven absent', async () => {
    const { toot, network, post, advanceClock } = await createManualEnvironment('toot');
    network.faults.once(CREATE, { kind: 'reset' });
    await post('Hello');
    await advanceClock(RECONCILE_MS - 30 * SECOND);
    expect(toot.getTexts()).toEqual([]);
    await advanceClock(MINUTE);
    const [firstKey, secondKey] = network.requests.flatMap(({ headers }) => headers['idempotency-key'] ?? []);
    expect(secondKey).toEqual(firstKey);
    expect(toot.getTexts()).toEqual(['Hello']);
  });
});

describe('Bluesky', () => {
  test('a rejected replay does not resolve the earlier request', async () => {
    const { sky, network, post, advanceClock, getPublication, deferWrite } = await createManualEnvironment('sky');
    const applyWrite = deferWrite(CREATE);
    network.faults.add(CREATE, { kind: 'status', status: 400 });
    const message = await post('Hello');
    await advanceClock(2 * SECOND);
    expect((await getPublication(message))?.status).toBe('waiting');
    await applyWrite();
    await advanceClock(RECONCILE_MS);
    expect((await getPublication(message))?.status).toBe('published');
    expect(sky.getTexts()).toEqual(['Hello']);
  });

  test('a retracted post that a late replay re-creates is deleted again', async () => {
    const { sky, network, post, advanceClock, call, toSelector, deferWrite } = await createManualEnvironment('sky');
    network.faults.once(CREATE, { kind: 'lose-response' });
    const applyWrite = deferWrite(CREATE);
    const message = await post('Oops');
    await advanceClock(2 * SECOND);
    await call('publications.retract', toSelector(message));
    await applyWrite();
    await advanceClock(RECONCILE_MS);
    expect(getWriteTypes(sky)).toEqual(['create', 'delete', 'create', 'delete']);
  });
});
