import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage, SteppingClock } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createDeletionsEnvironment, onEveryAccount } from '../support/deletions-environment.ts';
import { openMirror } from '../support/mirror.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { toUpdateLines } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';

const listCauses = async ({ call }) => (await call('deletions.list')).map(({ text, cause }) => [text, cause]);

test.each([0, 50 * MINUTE])(
  'a post deleted after %i ms is retracted within two minutes, with an alert',
  async (ageMs) => {
    const { channel, postAll, runFor, getAllTexts, collectAlerts, call } = await createDeletionsEnvironment();
    await postAll('True', 'False');
    await runFor(ageMs, 25 * MINUTE);
    channel.delete(2);
    await runFor(80 * SECOND);
    expect(getAllTexts()).toEqual(onEveryAccount('True'));
    expect((await collectAlerts()).join()).toMatch(
      /Deleted in Telegram.*“False” https:\/\/t.me\/news\/2\nsky: retracted/s,
    );
    expect((await collectAlerts()).join()).not.toContain('Deleted');
    expect(await call('backfill', { chat: '@news' })).toMatchObject({ posts: 0 });
  },
);

test('a running worker follows a deletion that happens across a restart', async () => {
  const { channel, post, restart, clock, toot, getRunningMirror } = await createMirroringEnvironment();
  await post('True');
  await post('False');
  const getProbe = () => getRunningMirror().runtime.store.deletions.probes.get(2);
  await waitUntil(() => getProbe()?.foundAt);
  await restart(() => {
    channel.delete(2);
    clock.advance(MINUTE);
  });
  await waitUntil(() => getProbe()?.state === 'missing');
  clock.advance(5 * SECOND);
  await waitUntil(() => toot.getTexts().length === 1);
  expect(toot.getTexts()).toEqual(['True']);
});

test('one miss retracts nothing', async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, runFor, getAllTexts, collectAlerts } = environment;
  const [, message] = await postAll('First', 'Second');
  const find = channel.find;
  channel.find = (id) => (id === message.message_id ? undefined : find.call(channel, id));
  await runFor(10 * SECOND, 10 * SECOND);
  channel.find = find;
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('First', 'Second'));
  expect(await listCauses(environment)).toEqual([]);
  expect(await collectAlerts()).toEqual([]);
});

test('nothing is retracted if a fault ends between the second miss and the check of the access', async () => {
  const { channel, postAll, runFor, telegram, getAllTexts } = await createDeletionsEnvironment();
  await postAll('First', 'Second');
  const find = channel.find;
  channel.find = (id) => (id === 2 ? undefined : find.call(channel, id));
  telegram.faults.decide(({ path }) => {
    if (path.endsWith('/getChat')) channel.find = find;
    return undefined;
  });
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('First', 'Second'));
});

test('a new post is probed at once while routine probes have used up the rate', async () => {
  const environment = await createDeletionsEnvironment({ config: { routes: [{ from: '@news', to: ['toot'] }] } });
  const { channel, postAll, runFor, toot } = environment;
  await postAll(...Array.from({ length: 25 }, (_, index) => `Post ${index}`));
  await runFor(MINUTE, MINUTE);
  const [message] = await postAll('False');
  channel.delete(message.message_id);
  await runFor(2 * MINUTE, 10 * SECOND);
  expect(toot.getTexts()).toHaveLength(25);
});

test.each(['left', 'kicked'] as const)('nothing is retracted after the bot has %s', async (membership) => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, runFor, getAllTexts, call, collectAlerts } = environment;
  await postAll('First', 'Second');
  channel.membership = membership;
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('First', 'Second'));
  expect((await call('status')).deletions).toMatchObject({ possible: 0, problems: [{ code: 'no-access' }] });
  expect((await collectAlerts(6 * MINUTE)).join()).toContain('Deletions are not detected');

  channel.membership = 'administrator';
  await runFor(MINUTE);
  expect((await call('status')).deletions.problems).toEqual([]);
});

test("a chat's only post, and one that was never found, need the operator", async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, runFor, getAllTexts, call, pollAndPublish } = environment;
  await postAll('Only');
  channel.delete(1);
  await runFor(MINUTE);
  channel.post('Kept');
  channel.post('Brief');
  await pollAndPublish();
  channel.delete(3);
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('Only', 'Kept', 'Brief'));
  expect(await listCauses(environment)).toEqual([
    ['Only', 'no-control'],
    ['Brief', 'never-found'],
  ]);
  expect((await call('status')).deletions.possible).toBe(2);

  await call('deletions.confirm', { ref: '@news/1' });
  await call('deletions.dismiss', { ref: 'https://t.me/news/3' });
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('Kept', 'Brief'));
  expect(await listCauses(environment)).toEqual([]);
  await expect(call('deletions.confirm', { ref: '@news/2' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(call('deletions.confirm', {})).rejects.toMatchObject({ code: 'invalid' });
});

test('a post that is over a week old serves as the control', async () => {
  const { channel, postAll, runFor, getAllTexts } = await createDeletionsEnvironment();
  await postAll('Old');
  await runFor(8 * DAY, 8 * DAY);
  await postAll('False');
  channel.delete(2);
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount('Old'));
});

test.each([0, 2 * DAY])('a mass deletion after %i ms is one question, which one button answers', async (ageMs) => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, runFor, toot, operator, collectAlerts, pollAndPublish, alerts } = environment;
  const [, ...deleted] = await postAll(...Array.from({ length: 13 }, (_, index) => `Post ${index}`));
  await runFor(ageMs, DAY);
  for (const { message_id } of deleted) channel.delete(message_id);
  await runFor(ageMs ? 5 * HOUR : 0, 5 * HOUR);
  await runFor(MINUTE);
  expect(toot.getTexts()).toHaveLength(13);
  const questions = (await collectAlerts()).filter((text) => text.includes('Possibly deleted'));
  expect(questions).toEqual([expect.stringMatching(/Possibly deleted in Telegram \(12\).*and 7 more.*at once/s)]);

  const question = operator.sent.findLast(({ reply_markup }) => reply_markup);
  operator.pressButton(question, question.reply_markup.inline_keyboard.at(-1)[0].callback_data);
  await pollAndPublish();
  await alerts.handleCommands();
  expect(toot.getTexts()).toEqual(['Post 0']);
  expect(operator.sent.at(-1).text).toBe('✅ Posts retracted: 12.');
});

test('each route of a chat applies its own `deletions`', async () => {
  const routes = [
    { from: '@news', to: ['sky'] },
    { from: '@news', to: ['toot'], deletions: 'ask' },
    { from: '@news', to: ['bird'], deletions: 'ignore' },
  ];
  const environment = await createDeletionsEnvironment({ config: { routes } });
  const { channel, postAll, runFor, getAllTexts, call } = environment;
  await postAll('True', 'False');
  channel.delete(2);
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual([['True'], ['True', 'False'], ['True', 'False']]);
  expect(await listCauses(environment)).toEqual([['False', 'route-asks']]);
  await call('deletions.confirm', { chat: '@news' });
  expect(getAllTexts()).toEqual([['True'], ['True'], ['True', 'False']]);
});

test.each([
  [{ route: { deletions: 'ignore' } }, false],
  [{ config: { telegram: { intake: 'external' } } }, false],
  [{ route: { deletions: 'retract' }, config: { telegram: { intake: 'external' } } }, true],
])('with %j, probing is %s', async (options, isProbed) => {
  const { channel, runtime, runFor, toot, listProbeRequests } = await createDeletionsEnvironment(options);
  await runtime.ingestStream([Buffer.from(toUpdateLines([channel.post('True'), channel.post('False')]))], {
    mirror: true,
  });
  await runFor(5 * SECOND);
  channel.delete(2);
  await runFor(MINUTE);
  expect(toot.getTexts()).toEqual(isProbed ? ['True'] : ['True', 'False']);
  expect(listProbeRequests().length > 0).toBe(isProbed);
});

test("an auto-delete timer's work is left alone, even after it is turned off, but an earlier deletion is not", async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, runFor, getAllTexts, pollAndPublish } = environment;
  await postAll('Permanent');
  await runFor(5 * SECOND);
  channel.setAutoDeleteTimer(DAY / SECOND);
  const [, deleted] = await postAll('Expiring', 'False');
  channel.delete(deleted.message_id);
  await runFor(MINUTE);
  channel.setAutoDeleteTimer(0);
  await pollAndPublish();
  await runFor(DAY, DAY);
  await runFor(MINUTE);
  expect(channel.listMessages().flatMap(({ text }) => text ?? [])).toEqual(['Permanent']);
  expect(getAllTexts()).toEqual(onEveryAccount('Permanent', 'Expiring'));
  expect(await listCauses(environment)).toEqual([]);
});

test("a post with the bot's reaction is not probed until the reaction is removed", async () => {
  const { channel, postAll, runFor, call, toot } = await createDeletionsEnvironment();
  await postAll('Plain', 'Liked', 'False');
  await call('react', { ref: '@news/2', emoji: '👍' });
  channel.delete(3);
  await runFor(MINUTE);
  expect([...channel.reactions.keys()]).toEqual([2]);
  await call('react', { ref: '@news/2' });
  channel.delete(2);
  await runFor(MINUTE);
  expect(toot.getTexts()).toEqual(['Plain']);
});

test('an album is retracted only when all of its parts are deleted', async () => {
  const { channel, postAll, runFor, toot, clock } = await createDeletionsEnvironment();
  const photo = await createImage({ hue: 20 });
  channel.postAlbum([{ text: 'Album', photo }, { photo }]);
  await postAll('Text');
  clock.advance(SECOND);
  await postAll();
  channel.delete(1);
  await runFor(MINUTE);
  expect(toot.getTexts()).toEqual(['Album', 'Text']);
  channel.delete(2);
  await runFor(MINUTE);
  expect(toot.getTexts()).toEqual(['Text']);
});

test('`doctor` and `status` report a chat whose reactions are off', async () => {
  const { channel, postAll, call } = await createDeletionsEnvironment();
  const listWarnings = async () => (await call('doctor')).checks.filter(({ check }) => check === 'deletions');
  expect(await listWarnings()).toEqual([]);
  channel.hasReactions = false;
  expect(await listWarnings()).toMatchObject([
    { status: 'warning', detail: expect.stringContaining('Reactions are off') },
  ]);
  await postAll('Post');
  expect(await listWarnings()).toMatchObject([{ detail: expect.stringContaining('REACTION_INVALID') }]);
  expect((await call('status')).deletions.problems).toMatchObject([{ chat_id: channel.id, code: 'rejected' }]);
});

test('a fleet probes each post once, at a bounded rate, and stops after a week', async () => {
  const environment = await createDeletionsEnvironment({ config: { routes: [{ from: '@news', to: ['toot'] }] } });
  const { channel, pollAndPublish, openProcess, call, clock, runFor, listProbeRequests } = environment;
  for (let index = 0; index < 60; index++) channel.post(`Post ${index}`);
  await pollAndPublish();
  const other = await openProcess();
  const startedAt = clock.now();
  const countBefore = listProbeRequests().length;
  for (let pass = 0; pass < 3; pass++) await Promise.all([call('deletions.check'), other.call('deletions.check')]);
  const messageIds = listProbeRequests()
    .slice(countBefore)
    .map(({ body }) => body.message_id);
  expect(new Set(messageIds).size).toBe(messageIds.length);
  expect(messageIds.length).toBeGreaterThanOrEqual(20);
  expect(messageIds.length).toBeLessThanOrEqual(41 + (2 * (clock.now() - startedAt)) / SECOND);

  clock.advance(7 * DAY);
  await runFor(MINUTE);
  const finalCount = listProbeRequests().length;
  await runFor(2 * DAY, DAY);
  expect(listProbeRequests()).toHaveLength(finalCount);
});

test('the probe obeys retry_after', async () => {
  const { channel, postAll, runFor, telegram, toot, clock, call, listProbeRequests } =
    await createDeletionsEnvironment();
  await postAll('True', 'False', 'Wrong');
  telegram.faults.once({ operation: 'other' }, { kind: 'rate-limit', until: clock.now() + 2 * MINUTE });
  channel.delete(2);
  await runFor(100 * SECOND);
  expect(listProbeRequests()).toHaveLength(4);
  expect((await call('status')).deletions.problems).toMatchObject([{ code: 'rate-limited' }]);
  await runFor(MINUTE);
  expect(toot.getTexts()).toEqual(['True', 'Wrong']);
});

test('the probe continues after the clock is set back', async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, toot, clock, close } = environment;
  await postAll('True', 'False');
  await close();
  const hostClock = new SteppingClock(clock);
  const { call, runtime } = await openMirror(environment, { clock: hostClock });
  await call('deletions.check');
  hostClock.step(-HOUR);
  channel.delete(2);
  for (let pass = 0; pass < 4; pass++) {
    clock.advance(10 * SECOND);
    await call('deletions.check');
    await runtime.catchUp();
  }
  expect(toot.getTexts()).toEqual(['True']);
});
