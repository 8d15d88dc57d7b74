import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';

async function createEnvironment(options = {}) {
  const environment = await createAlertsEnvironment(options);
  async function processCommands() {
    await environment.pollAndPublish();
    await environment.alerts.handleCommands();
  }
  /** Presses the button whose label starts with `label`, in the bot's last message to `chat`. */
  function pressButton(chat, label) {
    const message = chat.sent.at(-1);
    const button = message.reply_markup.inline_keyboard.flat().find(({ text }) => text.startsWith(label));
    chat.pressButton(message, button.callback_data);
    return processCommands();
  }
  return { ...environment, processCommands, pressButton };
}

test('/retract LINK retracts the post, and explains a missing or invalid link', async () => {
  const { channel, operator, toot, processCommands } = await createEnvironment();
  for (const text of ['Kept', 'False']) channel.post(text);
  for (const text of ['/retract', '/retract nonsense', '/retract @news/9', '/retract https://t.me/news/2'])
    operator.post(text);
  await processCommands();
  expect(toot.getTexts()).toEqual(['Kept']);
  expect(operator.sent.map(({ text }) => text)).toEqual([
    expect.stringContaining("followed by the post's link"),
    expect.stringContaining('Invalid message reference'),
    expect.stringContaining('has not seen'),
    '✅ Retracted “False” from sky, toot, bird.',
  ]);
});

test('in a public group, /retract needs an administrator', async () => {
  const { channel, telegram, toot, processCommands } = await createEnvironment({ chat: 'alerts' });
  const group = telegram.addGroup({ username: 'alerts' });
  channel.post('Post');
  group.members.set(77, 'member');
  group.post({ text: '/retract @news/1', from: { id: 77, is_bot: false, first_name: 'Member' } });
  await processCommands();
  expect(toot.getTexts()).toEqual(['Post']);
  group.post('/retract@sandbox_bot @news/1');
  await processCommands();
  expect(toot.getTexts()).toEqual([]);
});

test('a forwarded post shows its statuses, with buttons that retry and retract it', async () => {
  const { channel, operator, sandbox, toot, processCommands, pressButton } = await createEnvironment();
  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'status', status: 422 });
  operator.forward(channel.post('Story'));
  await processCommands();
  expect(operator.sent.at(-1).text).toMatch(/^“Story” https:\/\/t.me\/news\/1\n\nsky: published\nhttp.*toot: failed/s);
  await pressButton(operator, 'Retry');
  expect(toot.getTexts()).toEqual(['Story']);
  await pressButton(operator, 'Retract');
  expect(toot.getTexts()).toEqual([]);
});

test('a forward from a group is recognised, and an album gets one reply', async () => {
  const environment = await createEnvironment({ config: { routes: [{ from: '@club', to: ['toot'] }] } });
  const { telegram, operator, channel, processCommands } = environment;
  const group = telegram.addGroup({ username: 'club' });
  group.post('Other');
  const message = group.post('Story');
  const album = operator.createAlbum();
  for (let part = 0; part < 2; part++) operator.forward(message, album);
  operator.forward(channel.post('Unrouted'));
  await processCommands();
  expect(operator.sent.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^“Story”.*toot: published/s),
    expect.stringContaining('not a post that tgmirror mirrors'),
  ]);
});

test("in a private chat, only the alerts chat's administrators get a reply and may press its buttons", async () => {
  const { channel, telegram, toot, processCommands, pressButton } = await createEnvironment({ chat: 'alerts' });
  const group = telegram.addGroup({ username: 'alerts' });
  const [editor, member, stranger] = [telegram.addUser(), telegram.addUser(), telegram.addUser()];
  group.members.set(editor.id, 'administrator').set(member.id, 'member');
  const message = channel.post('Story');
  for (const user of [editor, member, stranger]) user.forward(message);
  member.pressButton(member.post('/retract @news/1'), `retract:${channel.id}/1`);
  await processCommands();
  expect([editor, member, stranger, group].map(({ sent }) => sent.length)).toEqual([1, 0, 0, 0]);
  expect(toot.getTexts()).toEqual(['Story']);
  await pressButton(editor, 'Retract');
  expect(toot.getTexts()).toEqual([]);
});

test('/recent pages back to the first post', async () => {
  const { channel, operator, toot, processCommands, pressButton } = await createEnvironment();
  for (let index = 1; index <= 11; index++) channel.post(`Post ${index}`);
  operator.post('/recent');
  await processCommands();
  await pressButton(operator, 'Older');
  expect(operator.sent.at(-1).text).toMatch(/^1\. “Post 6”.*5\. “Post 2”/s);
  await pressButton(operator, 'Older');
  expect(operator.sent.at(-1).reply_markup.inline_keyboard.flat()).toHaveLength(1);
  await pressButton(operator, 'Retract');
  expect(toot.getTexts()[0]).toBe('Post 2');
});
