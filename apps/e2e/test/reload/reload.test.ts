// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax for variables
import { MINUTE, systemClock } from '@tgmirror/base';
import { Planner } from '@tgmirror/planning';
import { createImage } from '@tgmirror/sandbox';
import { expect, onTestFinished, test, vi } from 'vitest';
import { expectPoll } from '../support/wait.ts';
import { createReloadEnvironment } from './fixture.ts';

const getAccountRow = async (runtime, name) =>
  (await runtime.call('accounts.list', {})).find(({ account }) => account === name);

test.each(['all', 'routed'])('posts between the edit and the reload are published, with record: %s', async (record) => {
  const { channel, toot, sport, fans, addSecondRoute, startService } = await createReloadEnvironment({
    config: { telegram: { record } },
  });
  const service = await startService();
  addSecondRoute();
  sport.post('Goal');
  sport.postAlbum([{ photo: await createImage(), text: 'Album' }, { photo: await createImage() }]);
  channel.post('First');
  await expectPoll(() => toot.getTexts()).toEqual(['First']);

  expect((await service.call('status', {})).configuration).toMatchObject({ changed_keys: ['accounts', 'routes'] });
  expect((await service.call('doctor', {})).checks[0]).toMatchObject({ check: 'configuration', status: 'warning' });
  const { notices } = await service.console.runQuery('overview', {});
  expect(notices.map(({ text }) => text).join()).toContain('tgmirror reload');
  expect(await service.call('reload', {})).toMatchObject({ ok: true, restart_keys: [] });
  sport.post('Final score');
  await service.call('reload', {});

  await expectPoll(() => fans.getTexts()).toEqual(['Goal', 'Album', 'Final score']);
  expect(fans.getTimeline()[1].media).toHaveLength(2);
  expect((await service.call('status', {})).configuration.differs).toBe(false);
});

test('a reload whose transaction fails changes nothing, and the next one loses no post', async () => {
  const { channel, toot, sport, fans, addSecondRoute, startService } = await createReloadEnvironment();
  const service = await startService();
  addSecondRoute();
  sport.post('Before');
  channel.post('First');
  await expectPoll(() => toot.getTexts()).toEqual(['First']);
  const spy = vi.spyOn(Planner.prototype, 'planStoredMessages').mockImplementationOnce(() => {
    throw new Error('disk I/O error');
  });
  onTestFinished(() => spy.mockRestore());
  expect(await service.call('reload', {})).toMatchObject({ ok: false });
  expect((await service.call('status', {})).configuration).toMatchObject({ changed_keys: ['accounts', 'routes'] });

  sport.post('Between');
  channel.post('Second');
  await expectPoll(() => toot.getTexts()).toEqual(['First', 'Second']);
  expect(await service.call('reload', {})).toMatchObject({ ok: true });
  await expectPoll(() => fans.getTexts()).toEqual(['Before', 'Between']);
});

test('a route starts when the file first had it, also in an invalid version', async () => {
  let offsetMs = 0;
  const now = () => Date.now() + offsetMs;
  const environment = await createReloadEnvironment({ now, config: { telegram: { record: 'routed' } } });
  const { channel, toot, sport, fans, config, addSecondRoute, saveConfig, startService } = environment;
  const service = await startService({}, { ...systemClock, now });
  config.routs = [];
  addSecondRoute();
  sport.post('During the typing error');
  channel.post('First');
  await expectPoll(() => toot.getTexts()).toEqual(['First']);
  await expect(service.call('reload', {})).rejects.toThrow(/routs: unknown key/);
  expect((await service.call('status', {})).configuration.message).toMatch(/invalid.*routs/);
  expect(Object.keys(service.config.accounts)).not.toContain('fans');

  offsetMs += 60 * MINUTE;
  delete config.routs;
  saveConfig();
  await expectPoll(async () => (await service.call('status', {})).configuration.changed_keys).toContain('routes');
  await service.call('reload', {});
  await expectPoll(() => fans.getTexts()).toEqual(['During the typing error']);
});

test('a command that reads the changed file leaves the running routes and accounts alone', async () => {
  const { channel, toot, fans, config, saveConfig, openFile, startService } = await createReloadEnvironment();
  await startService();
  config.routes = [];
  config.accounts.toot = fans.config;
  saveConfig();
  const command = await openFile();
  await command.call('accounts.pause', { account: 'sky' });
  await command.catchUp();
  channel.post('Still routed');
  await expectPoll(() => toot.getTexts()).toEqual(['Still routed']);
  expect(fans.history).toEqual([]);
  expect((await command.call('status', {})).configuration.differs).toBe(true);
});

test('applies rules and a new bot token, and names the keys that need a restart until then', async () => {
  const { sandbox, channel, toot, config, saveConfig, startService } = await createReloadEnvironment();
  const service = await startService();
  config.telegram.token = sandbox.telegram.token = `${config.telegram.token}new`;
  config.routes[0].replace = [{ find: ' Subscribe!' }];
  config.http.port = 1;
  saveConfig();
  expect(await service.call('reload', {})).toMatchObject({ ok: true, restart_keys: ['http.port'] });
  channel.post({ text: 'News. Subscribe!', photo: await createImage() });
  await expectPoll(() => toot.getTexts()).toEqual(['News.']);
  expect(toot.getTimeline()[0].media).toHaveLength(1);

  config.telegram.token = '777777:another-bot';
  saveConfig();
  expect((await service.call('reload', {})).restart_keys).toEqual(['http.port', 'telegram.token']);
  expect(service.config.telegram.token).toBe(sandbox.telegram.token);
  expect((await service.call('status', {})).configuration.message).toMatch(
    /Restart tgmirror to apply http.port, telegram/,
  );
});

test('an unset variable pauses its account alone, and a reload with a value publishes what waited', async () => {
  const { channel, sky, toot, config, saveConfig, writeFile, openFile, startService } = await createReloadEnvironment();
  config.accounts.toot.access_token = '${file:toot.token}';
  saveConfig();
  expect(await getAccountRow(await openFile(), 'toot')).toMatchObject({ state: 'paused' });
  const service = await startService();
  const { message_id } = channel.post('Waits');
  await expectPoll(() => sky.getTexts()).toEqual(['Waits']);
  await expectPoll(async () => (await getAccountRow(service, 'toot')).reason).toMatch(/toot.token cannot be read/);
  expect(await service.call('preview', { ref: `@news/${message_id}` })).toHaveLength(3);

  writeFile('toot.token', `${toot.token}\n`);
  await service.call('reload', {});
  await expectPoll(() => toot.getTexts()).toEqual(['Waits']);
});

test("a command without the service's variable neither pauses the account nor reports a difference", async () => {
  const { channel, toot, config, saveConfig, openFile, startService } = await createReloadEnvironment();
  config.accounts.toot.access_token = '${TOOT_TOKEN}';
  saveConfig();
  await startService({ TOOT_TOKEN: toot.token });
  const command = await openFile();
  await command.call('reload', {});
  await command.catchUp();
  channel.post('Published');
  await expectPoll(() => toot.getTexts()).toEqual(['Published']);
  expect(await getAccountRow(command, 'toot')).toMatchObject({ state: 'active' });
  expect((await command.call('status', {})).configuration.differs).toBe(false);
});

test('a token that is replaced while its last request is rejected leaves the account active', async () => {
  const { sandbox, channel, toot, config, saveConfig, writeFile, startService } = await createReloadEnvironment();
  config.accounts.toot.access_token = '${TOOT_TOKEN}';
  saveConfig();
  writeFile('.env', `TOOT_TOKEN=${toot.token}\n`);
  // As a service manager that reads .env does.
  const service = await startService({ TOOT_TOKEN: toot.token });
  const request = sandbox.mastodon.faults.hold({ operation: 'create' }, 'before');
  channel.post('Once');
  await request.arrived;
  sandbox.mastodon.rotateToken(toot);
  writeFile('.env', `TOOT_TOKEN=${toot.token}\n`);
  const reloading = service.call('reload', {});
  await expectPoll(() => service.config.accounts.toot.access_token).toBe(toot.token);
  request.release();
  expect((await reloading).ok).toBe(true);
  await expectPoll(() => toot.getTexts()).toEqual(['Once']);
});
