import { HOUR } from '@tgmirror/base';
import type { Message } from '@tgmirror/telegram';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';

type AlertsEnvironment = Awaited<ReturnType<typeof createAlertsEnvironment>>;

async function processCommands({ pollAndPublish, alerts }: AlertsEnvironment): Promise<void> {
  await pollAndPublish();
  await alerts.handleCommands();
}

/** Sends /recent in `chat`. Returns the reply, and the callback data of each of its buttons. */
async function requestRecentPosts(
  environment: AlertsEnvironment,
  chat = environment.operator,
): Promise<{ list: Message; buttons: string[] }> {
  chat.post('/recent');
  await processCommands(environment);
  const list = chat.sent.at(-1);
  if (!list) throw new Error('/recent got no reply');
  const buttons = list.reply_markup?.inline_keyboard.flat() ?? [];
  return { list, buttons: buttons.flatMap((button) => ('callback_data' in button ? button.callback_data : [])) };
}

test('/status gets one reply from a fleet, and only in the alerts chat', async () => {
  const { operator, telegram, channel, pollAndPublish, call, alerts, openProcess } = await createAlertsEnvironment();
  const otherUser = telegram.addUser();
  await call('accounts.pause', { account: 'toot', reason: 'On holiday.' });
  channel.post('Hello');
  for (const text of ['/status', '/recent']) otherUser.post(text);
  for (const text of ['/status@other_bot', 'what is /status', '/statuses', '/Status@Sandbox_Bot']) operator.post(text);
  await pollAndPublish();
  const otherProcess = await openProcess();
  await Promise.all([alerts.handleCommands(), otherProcess.alerts.handleCommands()]);
  await otherProcess.alerts.handleCommands();

  expect(otherUser.sent).toEqual([]);
  expect(operator.sent.map(({ text }) => text)).toEqual([
    expect.stringMatching(/⚠️ toot \(Mastodon\): paused\n.*On holiday.\n0 published, 1 waiting.*✅ sky.*1 published/s),
  ]);
});

test('/recent lists the latest posts, and Retract deletes a post on every account', async () => {
  const environment = await createAlertsEnvironment();
  const { operator, channel, accounts, telegram } = environment;
  expect((await requestRecentPosts(environment)).list.text).toBe('Nothing has been mirrored yet.');
  for (const text of ['Kept', 'Deleted']) channel.post(text);
  const { list, buttons } = await requestRecentPosts(environment);
  expect(list.text).toMatch(/^1\. “Deleted” https:\/\/t.me\/news\/2\nsky: published.*2\. “Kept”/s);

  const callbackId = operator.pressButton(list, buttons[0] ?? '');
  await processCommands(environment);
  expect(accounts.map((account) => account.getTexts())).toEqual(Array(3).fill(['Kept']));
  expect(telegram.callbackAnswers.has(callbackId)).toBe(true);
  expect(operator.sent.at(-1)?.text).toBe('✅ Retracted “Deleted” from sky, toot, bird.');
  expect((await requestRecentPosts(environment)).buttons).toEqual(buttons.slice(1));
});

test('the reply reports a retraction that is still waiting, and a button with an invalid ref', async () => {
  const environment = await createAlertsEnvironment();
  const { operator, channel, sandbox } = environment;
  channel.post('Deleted');
  const { list, buttons } = await requestRecentPosts(environment);
  await sandbox.mastodon.stop();
  for (const data of [buttons[0] ?? '', 'retract:nonsense']) operator.pressButton(list, data);
  await processCommands(environment);
  expect(operator.sent.slice(1).map(({ text }) => text)).toEqual([
    expect.stringMatching(/^⚠️.*toot: waiting/s),
    expect.stringContaining('@my_channel/42'),
  ]);
});

test('a button works only in the alerts chat, and in a channel only for an administrator', async () => {
  const environment = await createAlertsEnvironment({ chat: 'alerts' });
  const { telegram, channel, toot, operator: otherUser } = environment;
  const alertsChat = telegram.addChannel({ username: 'alerts' });
  channel.post('Kept');
  const { list, buttons } = await requestRecentPosts(environment, alertsChat);
  const data = buttons[0] ?? '';

  otherUser.pressButton(otherUser.post('Hi'), data);
  const callbackId = alertsChat.pressButton(list, data, otherUser.user);
  await processCommands(environment);
  expect(toot.getTexts()).toEqual(['Kept']);
  expect(telegram.callbackAnswers.get(callbackId)?.text).toContain('administrators');

  alertsChat.pressButton(list, data);
  await processCommands(environment);
  expect(toot.getTexts()).toEqual([]);
});

test("a chat that takes over the alerts chat's username gets no reply", async () => {
  const environment = await createAlertsEnvironment({ chat: 'alerts' });
  const alertsChat = environment.telegram.addGroup({ username: 'alerts' });
  await processCommands(environment);
  alertsChat.username = undefined;
  const newUsernameHolder = environment.telegram.addGroup({ username: 'alerts' });
  for (const chat of [newUsernameHolder, alertsChat]) chat.post('/status');
  await environment.pollAndPublish();
  await (await environment.openProcess()).alerts.handleCommands();
  expect(newUsernameHolder.sent).toHaveLength(0);
  expect(alertsChat.sent).toHaveLength(1);
});

test('a reply is retried after an outage, unless the command is stale or Telegram rejects the reply', async () => {
  const environment = await createAlertsEnvironment();
  const { operator, telegram, pollAndPublish, alerts, clock } = environment;
  operator.post('/status');
  await pollAndPublish();
  clock.advance(HOUR);
  for (const text of ['/recent', '/help']) operator.post(text);
  telegram.faults.once({ operation: 'create' }, { kind: 'status', status: 502 });
  await expect(processCommands(environment)).rejects.toMatchObject({
    code: 'unknown_outcome',
    message: expect.stringContaining('502'),
  });
  telegram.faults.once({ operation: 'create' }, { kind: 'status', status: 400 });
  await alerts.handleCommands();
  expect(operator.sent.map(({ text }) => text)).toEqual([expect.stringMatching(/^\/status .*^\/recent /ms)]);
});
