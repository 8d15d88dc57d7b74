import { AlertService } from '@tgmirror/alerts';
import { createAlertDeps } from '@tgmirror/operations';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { getWriteTypes } from '../support/networks.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { toUpdateLines } from '../support/updates.ts';

/** A basic group that is routed to one account. Each command is a new process, so each is also a restart. */
async function createRoutedGroup() {
  const environment = await createTestEnvironment();
  const { telegram } = environment.sandbox;
  const group = telegram.addBasicGroup();
  function setRoutes(...selectors) {
    environment.config.routes = selectors.map((from) => ({ from, to: ['toot'] }));
    environment.saveConfig();
  }
  setRoutes(group.id);
  const runJson = (...args) => runJsonCommand(environment.directory, ...args);
  return { ...environment, telegram, group, setRoutes, runJson, pollOnce: () => runJson('poll') };
}

test.each([[['to', 'from']], [['from', 'to']], [['to']], [['from']]] as const)(
  'a route follows its group after the service messages %j',
  async (serviceMessages) => {
    const { telegram, group, toot, pollOnce } = await createRoutedGroup();
    group.post({ text: 'Before', photo: await createImage() });
    const supergroup = telegram.upgradeGroup(group, { serviceMessages });
    supergroup.post('After');
    await pollOnce();
    const message = supergroup.post('After a restart');
    await pollOnce();
    // The group and the supergroup are two chats, so a slow upload in one does not delay the other.
    expect(toot.getTexts().toSorted()).toEqual(['After', 'After a restart', 'Before']);
    supergroup.edit(message, 'Edited');
    await pollOnce();
    expect(getWriteTypes(toot)).toEqual(['create', 'create', 'create', 'edit']);
  },
);

test('a route follows a group from which no update was ever received', async () => {
  const { telegram, group, toot, pollOnce } = await createRoutedGroup();
  telegram.upgradeGroup(group, { serviceMessages: ['from'] }).post('After');
  telegram.addGroup().post('Unrelated');
  await pollOnce();
  expect(toot.getTexts()).toEqual(['After']);
});

test('posts that were ingested before the service message are published once', async () => {
  const { telegram, group, toot, pollOnce } = await createRoutedGroup();
  const supergroup = telegram.upgradeGroup(group, { serviceMessages: [] });
  supergroup.post('Early');
  supergroup.postAlbum([{ text: 'Album', photo: await createImage() }, { photo: await createImage({ hue: 90 }) }]);
  await pollOnce();
  expect(toot.getTexts()).toEqual([]);
  for (const _delivery of [1, 2]) {
    group.post({ migrate_to_chat_id: supergroup.id });
    await pollOnce();
  }
  // A polled album is complete only after a later poll.
  await pollOnce();
  expect(toot.getTexts()).toEqual(['Early', 'Album']);
  expect(toot.getTimeline()[1]?.media).toHaveLength(2);
  expect(toot.history).toHaveLength(2);
});

test('naming the supergroup by username or by id, besides the group or instead of it, republishes nothing', async () => {
  const { directory, telegram, group, toot, setRoutes, pollOnce } = await createRoutedGroup();
  const supergroup = telegram.upgradeGroup(group, { username: 'club' });
  const expected: string[] = [];
  for (const selectors of [[group.id], [group.id, '@club'], ['@club'], [supergroup.id]]) {
    setRoutes(...selectors);
    expected.push(`Post ${expected.length}`);
    supergroup.post(`Post ${expected.length - 1}`);
    await pollOnce();
  }
  await runCommand(directory, ['ingest', '-', '--mirror'], { input: toUpdateLines(supergroup.listMessages()) });
  expect(toot.getTexts()).toEqual(expected);
  expect(toot.history).toHaveLength(expected.length);
});

test.each(['send', 'forward', 'copy'])('%s follows migrate_to_chat_id, and so does the route', async (command) => {
  const { telegram, channel, group, toot, runJson, pollOnce } = await createRoutedGroup();
  const ref = `${channel.id}/${channel.post('Hello').message_id}`;
  await pollOnce();
  const supergroup = telegram.upgradeGroup(group, { serviceMessages: [] });
  const args = command === 'send' ? [`${group.id}`, 'Hello'] : [ref, `${group.id}`];

  expect(await runJson(command, ...args)).toMatchObject({ ref: `${supergroup.id}/1`, warning: null });
  expect(await runJson(command, ...args)).toMatchObject({ ref: `${supergroup.id}/2` });
  expect(telegram.requests.filter(({ status }) => status === 400)).toHaveLength(1);
  expect(supergroup.sent).toHaveLength(2);
  expect(toot.getTexts()).toEqual([expect.stringContaining('Hello'), expect.stringContaining('Hello')]);
});

test("an action on a group's message never reaches the supergroup's message with the same id", async () => {
  const { directory, telegram, group, pollOnce } = await createRoutedGroup();
  const ref = `${group.id}/${group.post('Old').message_id}`;
  const supergroup = telegram.upgradeGroup(group, { serviceMessages: ['to'] });
  const message = supergroup.post('New');
  await pollOnce();
  for (const args of [
    ['delete', ref],
    ['pin', ref],
    ['reply', ref, 'Hello'],
  ]) {
    const { code, stderr } = await runCommand(directory, args);
    expect(code).not.toBe(0);
    expect(stderr).toContain(`supergroup ${supergroup.id}`);
  }
  expect(supergroup.listMessages()).toEqual([message]);
  expect(supergroup.pinned.size).toBe(0);
});

test('doctor reports an upgrade whose service messages were missed, and checks the supergroup of a known one', async () => {
  const { directory, telegram, group, pollOnce } = await createRoutedGroup();
  const getFinding = async () =>
    JSON.parse((await runCommand(directory, ['doctor', '--json'])).stdout).checks.find(
      ({ check }) => check === `channel ${group.id}`,
    );
  expect(await getFinding()).toMatchObject({ status: 'ok' });
  const supergroup = telegram.upgradeGroup(group, { serviceMessages: [], title: 'Upgraded' });
  expect(await getFinding()).toMatchObject({ status: 'problem', fix: expect.stringContaining(`${supergroup.id}`) });
  group.post({ migrate_to_chat_id: supergroup.id });
  await pollOnce();
  expect(await getFinding()).toMatchObject({ status: 'ok', detail: expect.stringContaining('Upgraded') });
});

test('the alerts chat accepts commands in its supergroup before any alert is sent', async () => {
  const { telegram, runtime, pollAndPublish } = await createAlertsEnvironment();
  const group = telegram.addBasicGroup();
  const supergroup = telegram.upgradeGroup(group);
  supergroup.post('/status');
  await pollAndPublish();
  await new AlertService(createAlertDeps(runtime), group.id).handleCommands();
  expect(supergroup.sent).toHaveLength(1);
});
