import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMessageRef } from '../support/updates.ts';

const SIGNATURE = 'Subscribe | Send news';
const REMOVE_SIGNATURE = { find: SIGNATURE, with: '' };

const sign = (text: string) => ({
  text: `${text}\n\n${SIGNATURE}`,
  entities: [
    { type: 'text_link', offset: text.length + 2, length: 9, url: 'https://t.me/+invite' },
    { type: 'text_link', offset: text.length + 14, length: 9, url: 'https://t.me/news_bot' },
  ],
});

test('rules skip an advert and remove a signature, as preview shows', async () => {
  const { accounts, call, post, getPublication } = await createMirroringEnvironment({
    route: { exclude: [{ text: 'erid:' }], replace: [REMOVE_SIGNATURE] },
  });
  const advert = await post('Реклама. ERID: 2Vtzq');
  const news = await post(sign('Calm sea.'));
  for (const account of accounts) expect(account.getTexts()).toEqual(['Calm sea.']);
  expect(await getPublication(advert, 'bird')).toMatchObject({ status: 'skipped', cause: 'rule' });

  const preview = (message, input = {}) => call('preview', { ref: getMessageRef(message), account: 'bird', ...input });
  expect(await preview(advert)).toMatchObject([{ parts: [], rules: [{ key: 'exclude', rule: { text: 'erid:' } }] }]);
  expect(await preview(news)).toMatchObject([
    {
      parts: [{ text: 'Calm sea.' }],
      cost_usd: 0.015,
      rules: [{ key: 'replace', rule: REMOVE_SIGNATURE, matches: [SIGNATURE] }],
    },
  ]);
  expect(await preview(news, { rules: { replace: [{ find: '/sea.*/s', with: 'day' }] } })).toMatchObject([
    { parts: [{ text: 'Calm day' }] },
  ]);
});

test('a rule change rewrites and deletes nothing, even when an edit follows', async () => {
  const { toot, config, call, post, edit, restart, countRequests, getPublication, waitUntilIdle } =
    await createMirroringEnvironment();
  const kept = await post('Calm sea');
  const excluded = await post('Boats for sale');
  const emptied = await post('Tides');
  await restart(() => {
    const replace = [{ find: 'sea', with: 'day' }, { find: '/^Tides.*/' }];
    Object.assign(config.routes[0], { exclude: [{ text: 'sale' }], replace });
  });
  const requestCount = countRequests();
  await call('backfill', { chat: '@news', yes: true });
  await waitUntilIdle();
  expect(countRequests()).toBe(requestCount);

  await edit(excluded.message_id, 'Boats for sale!');
  await edit(emptied.message_id, 'Tides!');
  await edit(kept.message_id, 'Calm sea!');
  expect(toot.getTexts()).toEqual(['Calm day!', 'Boats for sale', 'Tides']);
  expect(await getPublication(excluded, 'toot')).toMatchObject({ status: 'outdated', cause: 'rule' });
});

test('a post is not published if a rule does not finish, until the rule is changed', async () => {
  const { toot, config, call, post, restart, getPublication, waitUntilIdle } = await createMirroringEnvironment({
    route: { replace: [{ find: 'secret', with: 'x'.repeat(20_000) }] },
  });
  const message = await post('A secret, a secret and a secret');
  const ref = getMessageRef(message);
  const reason = expect.stringContaining('The replace rule for "secret" adds over');
  expect(toot.getTexts()).toEqual([]);
  expect(await getPublication(message, 'toot')).toMatchObject({ status: 'failed', cause: 'rule-limit', reason });
  expect(await call('preview', { ref, account: 'toot' })).toMatchObject([{ parts: [], reason }]);

  await restart(() => Object.assign(config.routes[0], { replace: [{ find: 'secret', with: 'boat' }] }));
  await call('publications.retry', { ref });
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['A boat, a boat and a boat']);
});

test('doctor reports a costly signature until the suggested rules are configured', async () => {
  const { channel, bird, config, call, post, restart, waitUntilIdle } = await createMirroringEnvironment();
  const date = Math.floor((Date.now() - DAY) / 1000);
  for (const index of [1, 2, 3, 4]) channel.post({ ...sign(`Ship ${index} is in.`), date });
  channel.post({ text: 'Реклама. erid: 2Vtzq', date });
  await waitUntilIdle();
  const listWarnings = async () =>
    (await call('doctor', {})).checks.filter(({ check }) => check.startsWith('signature'));
  expect(await listWarnings()).toMatchObject([
    { status: 'warning', fix: expect.stringContaining('rules suggest @news') },
  ]);

  const { replace, exclude, ...rest } = await call('rules.suggest', { chat: '@news' });
  expect({ replace, exclude }).toEqual({ replace: [REMOVE_SIGNATURE], exclude: [{ text: 'erid:' }] });
  expect(rest).toMatchObject({
    posts: 5,
    account: 'bird',
    saving_usd: 0.755,
    suggestions: [
      { matches: 4, saving_usd: 0.74 },
      { matches: 1, saving_usd: 0.015 },
    ],
  });

  await restart(() => Object.assign(config.routes[0], { replace, exclude }));
  await post(sign('Calm sea.'));
  expect(bird.getTexts()).toEqual(['Calm sea.']);
  expect(await listWarnings()).toEqual([]);
  expect(await call('rules.suggest', { chat: '@news' })).toMatchObject({ replace, exclude, suggestions: [] });
});
