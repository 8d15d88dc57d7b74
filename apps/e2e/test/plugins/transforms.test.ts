import { DAY, HOUR, MINUTE } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test, vi } from 'vitest';
import { getUndatedTexts } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

const toUpperCase = ({ text }) => ({ text: text.toUpperCase() });

/** Routes @news to the three accounts with the transform `shout`, which is the returned mock. */
async function createTransformEnvironment(implementation = toUpperCase, { route = {}, config = {} } = {}) {
  const transform = vi.fn(implementation);
  const environment = await createMirroringEnvironment({
    config: { ...config, routes: [{ from: '@news', to: ['sky', 'toot', 'bird'], transforms: ['shout'], ...route }] },
    plugins: [(api) => api.registerTransform('shout', transform)],
  });
  const listAllTexts = () => environment.accounts.map((account) => account.getTexts());
  return { ...environment, transform, listAllTexts };
}

test('each account publishes the result for each revision, after the rules and before the footer', async () => {
  const { post, edit, transform, listAllTexts, channel } = await createTransformEnvironment(toUpperCase, {
    route: { replace: [{ find: '/o/i', with: 'oo' }], footer: 'via bot', language: 'en' },
  });
  const message = await post('Hello');
  expect(listAllTexts()).toEqual(Array(3).fill(['HELLOO\n\nvia bot']));
  expect(transform).toHaveBeenCalledWith(
    { text: 'Helloo', entities: [] },
    {
      account: 'toot',
      provider: 'mastodon',
      language: 'en',
      revision: 1,
      source: { chatId: channel.id, messageId: message.message_id, date: message.date, url: 'https://t.me/news/1' },
      signal: expect.any(AbortSignal),
    },
  );
  await edit(message, 'Bye');
  expect(listAllTexts()).toEqual(Array(3).fill(['BYE\n\nvia bot']));
  expect(transform).toHaveBeenCalledTimes(6);
});

test('a retry after a restart sends the stored text, and preview shows it', async () => {
  let callCount = 0;
  const { post, sandbox, toot, call, restart, clock } = await createTransformEnvironment(
    ({ text }) => ({ text: `${text} ${++callCount}` }),
    { route: { to: ['toot'] } },
  );
  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'status', status: 422 });
  const ref = getMessageRef(await post('Take'));
  expect(toot.getTexts()).toEqual([]);
  await restart(() => clock.advance(MINUTE));
  expect(await call('preview', { ref })).toMatchObject([{ parts: [{ text: 'Take 1' }] }]);
  await call('publications.retry', { ref });
  await expectPoll(() => toot.getTexts()).toEqual(['Take 1']);
  expect(callCount).toBe(1);
});

test('a failing transform leaves the post waiting, then held, until a retry succeeds', async () => {
  const { post, toot, transform, getPublication, advanceClock, call } = await createTransformEnvironment(
    () => Promise.reject(new Error('the service is down')),
    { route: { to: ['toot'] } },
  );
  const message = await post('Hello');
  const reason = expect.stringContaining('The transform "shout" failed: the service is down.');
  expect(await getPublication(message, 'toot')).toMatchObject({ status: 'waiting', cause: 'backoff', reason });
  expect(await call('preview', { ref: getMessageRef(message) })).toMatchObject([{ parts: [], reason }]);
  for (let round = 0; round < 10; round++) await advanceClock(HOUR);
  expect(await getPublication(message, 'toot')).toMatchObject({ status: 'held', cause: 'tries', reason });
  expect(toot.history).toEqual([]);

  transform.mockImplementation(toUpperCase);
  await call('publications.retry', { ref: getMessageRef(message) });
  await expectPoll(() => getUndatedTexts(toot)).toEqual(['HELLO']);
});

test('a slow transform delays only the later posts of its own chat', async () => {
  const gate = Promise.withResolvers();
  const { channel, sandbox, toot, config, restart, transform } = await createTransformEnvironment(
    async (input) => (input.text === 'Slow' ? gate.promise : toUpperCase(input)),
    { route: { to: ['toot'] } },
  );
  const otherChannel = sandbox.telegram.addChannel({ username: 'other' });
  await restart(() => config.routes.push({ from: otherChannel.id, to: ['toot'], transforms: ['shout'] }));
  channel.post('Slow');
  channel.post('Later');
  await expectPoll(() => transform).toHaveBeenCalled();
  otherChannel.post('Other');
  await expectPoll(() => toot.getTexts()).toEqual(['OTHER']);
  gate.resolve({ text: 'Done' });
  await expectPoll(() => toot.getTexts()).toEqual(['OTHER', 'Done', 'LATER']);
  expect(transform).toHaveBeenCalledTimes(3);
});

test('a correction has the transformed text, and is not sent while the transform fails', async () => {
  const { post, edit, bird, transform, advanceClock } = await createTransformEnvironment(toUpperCase, {
    route: { to: ['bird'] },
  });
  bird.settings.premium = false;
  const message = await post('Fifteen hurt');
  await advanceClock(HOUR);
  transform.mockImplementation(() => 'five hurt');
  await edit(message, 'Five hurt');
  await advanceClock(MINUTE);
  expect(bird.getTexts()).toEqual(['FIFTEEN HURT']);

  transform.mockImplementation(toUpperCase);
  await advanceClock(MINUTE);
  await advanceClock(MINUTE);
  expect(bird.getTexts()).toEqual(['FIFTEEN HURT', expect.stringMatching(/^Correction:\s+FIVE HURT$/)]);
});

test('a skip publishes nothing, and neither a skip nor an empty text deletes a published post', async () => {
  const results = { Draft: { skip: 'it is a draft' }, Empty: { text: '' } };
  const { post, edit, getPublication, listAllTexts } = await createTransformEnvironment(({ text }) => results[text]);
  const message = await post('Draft');
  const reason = 'The transform "shout" skipped the post: it is a draft.';
  expect(await getPublication(message, 'sky')).toMatchObject({ status: 'skipped', cause: 'transform', reason });
  await edit(message, 'Final');
  await edit(message, 'Draft');
  expect(await getPublication(message, 'sky')).toMatchObject({ status: 'outdated', cause: 'transform' });
  await edit(message, 'Empty');
  expect(await getPublication(message, 'sky')).toMatchObject({ status: 'outdated', cause: 'empty' });
  expect(listAllTexts()).toEqual(Array(3).fill(['Final']));
});

test('a spoiler stays hidden and a quotation stays marked when the result has no entities', async () => {
  const { post, sky, toot, bird } = await createTransformEnvironment();
  const entities = [
    { type: 'blockquote', offset: 0, length: 3 },
    { type: 'spoiler', offset: 8, length: 6 },
  ];
  await post({ text: 'Who\nThe butler did', entities });
  expect([...sky.getTexts(), ...bird.getTexts()]).toEqual(Array(2).fill('“WHO”\nTHE [SPOILER] DID'));
  expect(toot.getTimeline()).toMatchObject([{ text: '“WHO”\nTHE BUTLER DID', contentWarning: 'Spoiler' }]);
});

test.each([
  ['adding', [], ['shout'], 'Hello', 'BYE'],
  ['removing', ['shout'], [], 'HELLO', 'Bye'],
])(
  '%s a transform rewrites no published post, and applies to its next edit',
  async (_, before, after, text, editedText) => {
    const { post, edit, sandbox, toot, config, restart, call, waitUntilIdle } = await createTransformEnvironment(
      toUpperCase,
      {
        route: { to: ['toot'], transforms: before },
      },
    );
    // A post with an omitted file can be retried, which renders its revision again.
    sandbox.mastodon.faults.add({ operation: 'upload' }, { kind: 'status', status: 422 });
    const message = await post({ text: 'Hello', photo: await createImage() });
    await restart(() => Object.assign(config.routes[0], { transforms: after }));
    await call('publications.retry', { ref: getMessageRef(message) });
    await waitUntilIdle();
    expect(toot.history).toMatchObject([{ text: expect.stringMatching(`^${text}`) }]);
    await edit(message, 'Bye');
    expect(toot.getTexts()).toEqual([expect.stringMatching(`^${editedText}`)]);
  },
);

test('resolve --url compares the linked post with the transformed text', async () => {
  const { post, sandbox, bird, call, advanceClock, waitUntilIdle, getPublication } = await createTransformEnvironment(
    () => ({ text: 'Bonjour' }),
    { route: { to: ['bird'] } },
  );
  sandbox.x.faults.once({ operation: 'create' }, { kind: 'reset' });
  const message = await post('Hello');
  await advanceClock(HOUR);
  await advanceClock(HOUR);
  const { publications } = await call('x.create_post', { text: 'Bonjour' });
  await call('publications.resolve', { ref: getMessageRef(message), url: publications[0].urls });
  await waitUntilIdle();
  expect(await getPublication(message, 'bird')).toMatchObject({ status: 'published' });
  expect(bird.getTexts()).toEqual(['Bonjour']);
});

test.each([
  ['prune', () => ({})],
  ['forget', (channel) => ({ chat: String(channel.id), yes: true })],
])('%s leaves no transformed text in the database', async (operation, createInput) => {
  const { post, call, channel, advanceClock, getRunningMirror } = await createTransformEnvironment(
    () => ({ text: 'Xylophone' }),
    { config: { retention: { message_days: 1 } } },
  );
  await post('Hello');
  const dumpDatabase = () => {
    const { sqlite } = getRunningMirror().runtime.store.db;
    const tables = sqlite.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    return JSON.stringify(tables.map((table) => sqlite.prepare(`SELECT * FROM "${table}"`).all()));
  };
  expect(dumpDatabase()).toContain('Xylophone');
  if (operation === 'prune') await advanceClock(2 * DAY);
  await call(operation, createInput(channel));
  expect(dumpDatabase()).not.toContain('Xylophone');
});
