import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createDeletionsEnvironment, onEveryAccount } from '../support/deletions-environment.ts';

const delayed = { route: { delay_seconds: 60 } };
const countCreates = (accounts) =>
  accounts.map(({ history }) => history.filter(({ type }) => type === 'create').length);

test('a fresh post is published without a probe', async () => {
  const { channel, pollAndPublish, getAllTexts, listProbeRequests } = await createDeletionsEnvironment();
  channel.post('Fresh');
  await pollAndPublish();
  expect(getAllTexts()).toEqual(onEveryAccount('Fresh'));
  expect(listProbeRequests()).toEqual([]);
});

test('a delayed post that is deleted just before its turn is never published, and blocks no other', async () => {
  const environment = await createDeletionsEnvironment(delayed);
  const { channel, postAll, runFor, clock, pollAndPublish, getAllTexts, accounts, call } = environment;
  await postAll('False', 'True');
  await runFor(55 * SECOND);
  channel.delete(1);
  clock.advance(5 * SECOND);
  await pollAndPublish();
  expect(getAllTexts()).toEqual(onEveryAccount('True'));
  await runFor(MINUTE);
  expect(countCreates(accounts)).toEqual([1, 1, 1]);
  expect(await call('publications.show', { ref: '@news/1' })).toMatchObject(Array(3).fill({ status: 'retracted' }));
});

test('a post that is deleted while its account is paused is never published there', async () => {
  const { channel, postAll, clock, pollAndPublish, toot, call } = await createDeletionsEnvironment();
  await call('accounts.pause', { account: 'toot' });
  await postAll('True', 'False');
  clock.advance(HOUR);
  channel.delete(2);
  await call('accounts.resume', { account: 'toot' });
  await pollAndPublish();
  expect(toot.getTexts()).toEqual(['True']);
});

test('a post that is deleted while tgmirror is down is held, and published if the operator keeps it', async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, clock, pollAndPublish, runFor, getAllTexts, collectAlerts, operator, alerts } = environment;
  channel.delete(channel.post('Only').message_id);
  clock.advance(HOUR);
  await pollAndPublish();
  await runFor(MINUTE);
  expect(getAllTexts()).toEqual(onEveryAccount());
  expect(await collectAlerts()).toEqual([expect.stringMatching(/^⚠️ Possibly deleted.*“Only”.*sky: held/s)]);

  const question = operator.sent.at(-1);
  operator.pressButton(question, question.reply_markup.inline_keyboard[0][1].callback_data);
  await pollAndPublish();
  await alerts.handleCommands();
  expect(getAllTexts()).toEqual(onEveryAccount('Only'));
});

test.each([
  ['reactions are off', ({ channel }) => Object.assign(channel, { hasReactions: false })],
  ['the bot has left', ({ channel }) => Object.assign(channel, { membership: 'left' })],
  ['every post is reported missing', ({ channel }) => Object.assign(channel, { find: () => undefined })],
  ['Telegram is down', ({ telegram }) => telegram.stop()],
  [
    'Telegram always rate-limits',
    ({ telegram }) =>
      telegram.faults.add({ operation: 'other' }, { kind: 'status', status: 429, headers: { 'retry-after': '20' } }),
  ],
])('delayed posts are published if %s', async (_name, breakProbe) => {
  const environment = await createDeletionsEnvironment(delayed);
  const { channel, pollAndPublish, runFor, toot, call } = environment;
  for (const text of ['First', 'Second', 'Third']) channel.post(text);
  await pollAndPublish();
  await breakProbe(environment);
  await runFor(3 * MINUTE, 10 * SECOND);
  expect(toot.getTexts()).toEqual(['First', 'Second', 'Third']);
  expect((await call('status')).deletions).toMatchObject({ possible: 0, problems: [expect.anything()] });
});

test('a delayed post waits for a short rate limit, and is not published if it was deleted', async () => {
  const { channel, postAll, clock, telegram, pollAndPublish, runFor, accounts } =
    await createDeletionsEnvironment(delayed);
  await postAll('False', 'True');
  channel.delete(1);
  clock.advance(MINUTE);
  telegram.faults.add({ operation: 'other' }, { kind: 'rate-limit', until: clock.now() + 10 * SECOND });
  await pollAndPublish();
  expect(countCreates(accounts)).toEqual([0, 0, 0]);
  await runFor(MINUTE);
  expect(countCreates(accounts)).toEqual([1, 1, 1]);
});

test('a post that is deleted during a pause of two seconds is never published', async () => {
  const { channel, postAll, clock, pollAndPublish, toot, call } = await createDeletionsEnvironment();
  await call('accounts.pause', { account: 'toot' });
  await postAll('True', 'False');
  channel.delete(2);
  clock.advance(2 * SECOND);
  await call('accounts.resume', { account: 'toot' });
  await pollAndPublish();
  expect(toot.getTexts()).toEqual(['True']);
});

test('every post of a long backlog is probed, however fast it drains', async () => {
  const environment = await createDeletionsEnvironment({ config: { routes: [{ from: '@news', to: ['sky'] }] } });
  const { channel, clock, call, runtime, sky } = environment;
  const messages = Array.from({ length: 300 }, (_, index) => channel.post(`Post ${index}`));
  for (let batch = 0; batch < 3; batch++) await call('poll');
  for (const { message_id } of messages.slice(-2)) channel.delete(message_id);
  clock.advance(2 * MINUTE);
  await runtime.catchUp();
  expect(sky.getTexts()).toHaveLength(messages.length - 2);
});

test('a post that is deleted while its account is not in the configuration is retracted when it returns', async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, postAll, clock, call, close, openProcess, config, toot } = environment;
  await call('accounts.pause', { account: 'toot' });
  await postAll('True', 'False');
  await close();
  const withoutAccount = await openProcess({
    accounts: { sky: config.accounts.sky },
    routes: [{ from: '@news', to: ['sky'] }],
  });
  channel.delete(2);
  for (let pass = 0; pass < 3; pass++) {
    clock.advance(10 * SECOND);
    await withoutAccount.call('deletions.check');
  }
  await withoutAccount.close();
  const restored = await openProcess();
  await restored.call('accounts.resume', { account: 'toot' });
  await restored.runtime.catchUp();
  expect(toot.getTexts()).toEqual(['True']);
  expect(await restored.call('publications.list', { account: 'toot', limit: 1 })).toMatchObject([
    { status: 'retracted' },
  ]);
});

test('a post that is found again just before it would be held is published', async () => {
  const environment = await createDeletionsEnvironment({ config: { routes: [{ from: '@news', to: ['toot'] }] } });
  const { channel, postAll, runFor, clock, telegram, toot, call, runtime } = environment;
  await call('accounts.pause', { account: 'toot' });
  await postAll('First', 'Second');
  const find = channel.find;
  channel.find = (id) => (id === 1 ? undefined : find.call(channel, id));
  await runFor(10 * SECOND, 10 * SECOND);
  channel.find = find;
  clock.advance(5 * SECOND);

  const probeOfSecond = telegram.faults.hold({ when: ({ body }) => body.message_id === 2 }, 'before');
  const publishing = call('accounts.resume', { account: 'toot' }).then(() => runtime.catchUp());
  await probeOfSecond.arrived;
  await call('deletions.check');
  probeOfSecond.release();
  await publishing;
  await runtime.catchUp();
  expect(toot.getTexts()).toEqual(['First', 'Second']);
});
