import { DAY, MINUTE } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';

const matchSingleAlert = (pattern: RegExp) => [expect.stringMatching(pattern)];
const REJECTION = { kind: 'status', status: 422 } as const;

test('without a problem, nothing is sent and nothing is written', async () => {
  const { channel, pollAndPublish, collectAlerts, runtime } = await createAlertsEnvironment();
  const countWrites = () => runtime.store.db.sqlite.prepare('select total_changes()').pluck().get();
  channel.post('Fine');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual([]);
  const writeCount = countWrites();
  expect(await collectAlerts()).toEqual([]);
  expect(countWrites()).toBe(writeCount);
});

test('a failed post is reported once with its link and reason, and so is its recovery', async () => {
  const { channel, sandbox, pollAndPublish, collectAlerts, call, operator, accounts } = await createAlertsEnvironment();
  sandbox.mastodon.faults.once({ operation: 'create' }, REJECTION);
  channel.post('<b>Big</b> news');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(
    matchSingleAlert(/^⚠️ Failed on Mastodon\ntoot: “<b>Big<\/b> news” https:\/\/t.me\/news\/1\n.*422/),
  );
  expect(await collectAlerts()).toEqual([]);

  await call('publications.retry', { ref: '@news/1' });
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^✅ Now published on Mastodon\ntoot: /));
  await pollAndPublish();
  expect(operator.sent).toHaveLength(2);
  expect(accounts.map((account) => account.getTexts())).toEqual(Array(3).fill(['<b>Big</b> news']));
});

test('a held post is reported, and its retraction is not', async () => {
  const { channel, sandbox, pollAndPublish, collectAlerts, call, clock } = await createAlertsEnvironment();
  sandbox.x.faults.once({ operation: 'create' }, { kind: 'status', status: 503 });
  channel.post('Lost');
  await pollAndPublish();
  clock.advance(3 * MINUTE);
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^⚠️ Held for you on X\nbird: “Lost”.*publications resolve/s));
  await call('publications.retract', { ref: '@news/1' });
  expect(await collectAlerts()).toEqual([]);
});

test.each([
  ['auto', matchSingleAlert(/^⚠️ Outdated on X\nbird: “Second”.*HTTP 403.*publications replace/s)],
  ['ignore', []],
])('an unpublished edit, with edits: %s', async (edits, expected) => {
  const { channel, pollAndPublish, collectAlerts } = await createAlertsEnvironment({ route: { edits } });
  // X rejects the edit as a duplicate of this post.
  channel.post('Second');
  const post = channel.post('First');
  await pollAndPublish();
  channel.edit(post, 'Second');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(expected);
});

test('a post published without its image causes one message for all networks', async () => {
  const { channel, telegram, pollAndPublish, collectAlerts } = await createAlertsEnvironment();
  channel.post({ text: 'Look', photo: telegram.addFile({ bytes: await createImage(), failure: 'too-big' }) });
  await pollAndPublish();
  const texts = await collectAlerts();
  expect(texts).toHaveLength(1);
  expect(texts[0]?.match(/Missing its media on \w+/g)).toHaveLength(3);
});

test('many failures cause one short message, and later ones wait for the repeat interval', async () => {
  const { channel, sandbox, pollAndPublish, collectAlerts } = await createAlertsEnvironment();
  sandbox.mastodon.faults.add({ operation: 'create' }, REJECTION);
  for (let index = 1; index <= 20; index++) channel.post(`Post ${index}`);
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^⚠️ Failed on Mastodon \(20\)\n.*and 17 more$/s));

  for (const text of ['Later', 'Later still']) {
    channel.post(text);
    await pollAndPublish();
    expect(await collectAlerts()).toEqual([]);
  }
  expect(await collectAlerts(5 * MINUTE)).toEqual(matchSingleAlert(/^⚠️ Failed on Mastodon \(2\)/));
});

test('a long outage causes an alert and a recovery message, and a short one causes neither', async () => {
  const { channel, sandbox, pollAndPublish, collectAlerts, clock, toot } = await createAlertsEnvironment();
  const collectOutageAlerts = async (minutes: number): Promise<string[]> => {
    const texts: string[] = [];
    await sandbox.mastodon.stop();
    for (let minute = 0; minute < minutes; minute++) {
      channel.post(`Minute ${minute} of ${minutes}`);
      await pollAndPublish();
      texts.push(...(await collectAlerts(MINUTE)));
    }
    await sandbox.mastodon.start();
    clock.advance(MINUTE);
    await pollAndPublish();
    return [...texts, ...(await collectAlerts())];
  };

  expect(await collectOutageAlerts(2)).toEqual([]);
  expect(await collectOutageAlerts(15)).toEqual([
    ...matchSingleAlert(/^⚠️ Far behind on Mastodon\ntoot: /),
    '✅ Publishing again on Mastodon\ntoot',
  ]);
  expect(toot.getTexts()).toHaveLength(17);
});

test('a post that waits for an upload limit causes a backlog alert', async () => {
  const { channel, sandbox, openProcess, collectAlerts } = await createAlertsEnvironment();
  const limited = sandbox.bluesky.addAccount('limited', { dailyUploads: 0 });
  const mirror = await openProcess({
    accounts: { limited: limited.config },
    routes: [{ from: '@news', to: ['limited'] }],
  });
  channel.post({ photo: await createImage() });
  await mirror.call('poll');
  await catchUp(mirror.runtime);
  expect(await mirror.call('publications.list')).toMatchObject([{ cause: 'upload-limit' }]);
  const alerts = [...(await collectAlerts(15 * MINUTE, [mirror])), ...(await collectAlerts(MINUTE, [mirror]))];
  expect(alerts).toEqual(matchSingleAlert(/^⚠️ Far behind on Bluesky\nlimited: /));
});

test('a paused account is reported with its reason, and without a backlog alert', async () => {
  const { channel, toot, pollAndPublish, collectAlerts, call } = await createAlertsEnvironment();
  toot.revoke();
  channel.post('Waits');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(
    matchSingleAlert(/^⚠️ toot \(Mastodon\) is paused\n.*access token.*accounts resume toot$/s),
  );
  expect(await collectAlerts(4 * MINUTE)).toEqual([]);

  toot.restore();
  await call('accounts.resume', { account: 'toot' });
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^✅ Publishing again on Mastodon/));
});

test('a condition that clears before its alert is due is not reported', async () => {
  const { collectAlerts, call, alerts } = await createAlertsEnvironment();
  await call('accounts.pause', { account: 'sky' });
  await alerts.checkAndSendAlerts();
  await call('accounts.resume', { account: 'sky' });
  expect(await collectAlerts()).toEqual([]);
});

test("the bot's removal from a routed channel is reported, and so is its return", async () => {
  const { channel, telegram, pollAndPublish, collectAlerts, call } = await createAlertsEnvironment();
  telegram.addChannel({ username: 'unrouted' }).setMembership('kicked');
  telegram.push({ my_chat_member: { chat: channel.json, date: 1 } });
  channel.setMembership('kicked');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^⚠️ The bot was removed from “news” \(@news\)\n[^\n]*$/));
  expect((await call('status', {})).removed_from).toMatchObject([{ chat_id: channel.id }]);
  channel.setMembership('administrator');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(['✅ The bot is back in “news” (@news)']);
});

test('low disk space is reported, and so is its recovery', async () => {
  const { collectAlerts, openProcess } = await createAlertsEnvironment();
  expect(await collectAlerts(undefined, [await openProcess({ media: { min_free_mb: 1e12 } })])).toEqual(
    matchSingleAlert(/^⚠️ The disk is nearly/),
  );
  expect(await collectAlerts()).toEqual(['✅ The disk has enough free space again']);
});

test('a paused poller is reported, and so is its recovery', async () => {
  const { telegram, pollAndPublish, collectAlerts, call } = await createAlertsEnvironment();
  telegram.setWebhook(`${telegram.url}/hook`);
  await expect(pollAndPublish()).rejects.toThrow(/webhook/);
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^⚠️ New posts are not coming in\nThe bot has a webhook/));
  telegram.setWebhook('');
  await call('intake.resume');
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(['✅ New posts are coming in again']);
});

test('a gap in intake is reported once', async () => {
  const { pollAndPublish, collectAlerts, clock } = await createAlertsEnvironment();
  await pollAndPublish();
  clock.advance(2 * DAY);
  await pollAndPublish();
  expect(await collectAlerts()).toEqual(matchSingleAlert(/^⚠️ Posts may have been missed\n.*backfill/));
  expect(await collectAlerts()).toEqual([]);
});

test('updates that are not ingested are reported after behind_seconds', async () => {
  const { channel, runtime, collectAlerts } = await createAlertsEnvironment();
  const { store, ingester } = runtime;
  const update = { update_id: 1, channel_post: channel.post('Stuck') };
  await store.write(({ telegram }) => telegram.inbox.add([update], { source: 'webhook' }));
  expect(await collectAlerts(MINUTE)).toEqual([]);
  expect(await collectAlerts(5 * MINUTE)).toEqual(matchSingleAlert(/^⚠️ New posts are piling up/));
  await ingester.drain();
  expect(await collectAlerts()).toEqual(['✅ New posts are being read again']);
});

test('an alert is not mirrored, even when the alerts chat is routed', async () => {
  const { channel, call, collectAlerts, pollAndPublish, toot } = await createAlertsEnvironment({ chat: 'news' });
  await call('accounts.pause', { account: 'sky' });
  await collectAlerts();
  channel.post('Meant for readers');
  await pollAndPublish();
  expect(channel.sent).toHaveLength(1);
  expect(toot.getTexts()).toEqual(['Meant for readers']);
});
