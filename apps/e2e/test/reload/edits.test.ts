// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax for variables
import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../support/command.ts';
import { expectPoll } from '../support/wait.ts';
import { pasteRedirect } from '../support/x-oauth.ts';
import { createReloadEnvironment } from './fixture.ts';

const toAddInput = ({ name, config: { provider, ...settings } }) => ({ account: name, provider, settings });

test('the commands add an account and a route, replace its token, and remove it', async () => {
  const { directory, sandbox, sport, fans, readFile, startService } = await createReloadEnvironment();
  const original = readFile();
  await startService();
  const added = await runCommand(directory, ['accounts', 'add', 'fans'], {
    input: `mastodon\n${fans.config.url}\n${fans.token}\n`,
  });
  expect(added).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Added fans \(@fans.*\nReloaded the running/),
  });
  expect(readFile('.env')).toBe(`FANS_TOKEN=${fans.token}\n`);
  expect(statSync(join(directory, '.env')).mode & 0o777).toBe(0o600);
  await runJsonCommand(directory, 'routes', 'add', '@sport', '--to', 'fans', '--keys', '{"footer":"Join us"}');
  sport.post('Goal');
  await expectPoll(() => fans.getTexts()).toEqual(['Goal\n\nJoin us']);
  expect((await runCommand(directory, ['routes', 'list'])).stdout).toMatch(/@sport +fans +footer/);

  sandbox.mastodon.rotateToken(fans);
  expect((await runCommand(directory, ['accounts', 'update', 'fans'], { input: `${fans.token}\n` })).code).toBe(0);
  expect(readFile('.env')).toBe(`FANS_TOKEN=${fans.token}\n`);
  sport.post('Again');
  await expectPoll(() => fans.getTexts()).toHaveLength(2);

  expect(await runJsonCommand(directory, 'accounts', 'remove', 'fans')).toMatchObject({ removed_routes: ['@sport'] });
  expect([readFile(), readFile('.env')]).toEqual([original, '']);
});

test('accounts add logs in to X before it writes', async () => {
  const { directory, sandbox, sport, startService } = await createReloadEnvironment();
  const service = await startService();
  const finch = sandbox.x.addAccount('finch');
  finch.settings.acceptsOAuth1 = false;
  const { url, client_id, client_secret } = finch.config;
  const redirectUri = 'http://127.0.0.1:1/callback';
  finch.app.redirectUris = [redirectUri];
  const settings = [
    `url=${url}`,
    `client_id=${client_id}`,
    'client_secret',
    'daily_budget=2',
    `redirect_uri=${redirectUri}`,
  ];
  const command = startCommand(directory, [
    'accounts',
    'add',
    'finch',
    '--provider',
    'x',
    '--json',
    '--settings',
    ...settings,
  ]);
  command.child.stdin.write(`${client_secret}\n`);
  expect(JSON.parse((await pasteRedirect(command)).stdout)).toMatchObject({ handle: 'finch', needs_login: false });
  await service.call('routes.add', { from: '@sport', to: ['finch'] });
  sport.post('Goal');
  await expectPoll(() => finch.getTexts()).toEqual(['Goal']);
});

test('a failed check or an invalid value changes no file', async () => {
  const { directory, fans, readFile, openFile } = await createReloadEnvironment();
  const original = readFile();
  const { call } = await openFile();
  await call('doctor', {});
  const input = toAddInput(fans);
  const cases = [
    ['accounts.add', { ...input, settings: { ...input.settings, access_token: 'wrong-token' } }, 'refused'],
    ['accounts.add', { ...input, account: 'toot' }, 'conflict'],
    ['accounts.add', { ...input, account: '__proto__' }, 'invalid'],
    ['accounts.add', { ...input, settings: { ...input.settings, proxy: 'none' } }, 'invalid'],
    ['accounts.add', { ...input, settings: { ...input.settings, access_token: 'a\nB=c' } }, 'config'],
    ['accounts.update', { account: 'toot', secrets: { url: fans.config.url } }, 'invalid'],
    ['accounts.remove', { account: 'nobody' }, 'not_found'],
    ['routes.add', { from: '@missing', to: ['toot'] }, 'refused'],
    ['routes.add', { from: '@sport', to: ['nobody'] }, 'invalid'],
    ['routes.update', { route: '@news', keys: { plugins: ['./plugin.mjs'] } }, 'invalid'],
    ['routes.update', { route: '@news', keys: { exclude: [{ text: '/(/' }] } }, 'invalid'],
    ['routes.update', { route: '@news', keys: { footer: 'a' }, if_version: 'stale' }, 'conflict'],
    ['routes.remove', { route: '@sport' }, 'not_found'],
  ];
  for (const [name, input, code] of cases)
    await expect(call(name, input), JSON.stringify(input)).rejects.toMatchObject({ code });
  expect(readFile()).toBe(original);
  expect(existsSync(join(directory, '.env'))).toBe(false);
});

test("another user's credentials need replace", async () => {
  const { channel, toot, fans, startService } = await createReloadEnvironment();
  const { call } = await startService();
  channel.post('First');
  await expectPoll(() => toot.getTexts()).toEqual(['First']);
  const input = { account: 'toot', secrets: { access_token: fans.token } };
  await expect(call('accounts.update', input)).rejects.toThrow(/--replace/);
  expect(JSON.stringify(await call('accounts.update', { ...input, replace: true }))).not.toContain(fans.token);
  channel.post('Second');
  await expectPoll(() => fans.getTexts()).toEqual(['Second']);
});

test('a value is text, and a reference that the file has stays as written', async () => {
  const { config, saveConfig, openFile } = await createReloadEnvironment();
  config.routes[0].footer = '${SIGNATURE}';
  saveConfig();
  const runtime = await openFile({ SIGNATURE: 'Join us', SECRET: 'secret-value' });
  const [{ id, keys }] = (await runtime.call('routes.list', {})).routes;
  const replace = [{ find: 'a', with: '${SECRET} ${file:tgmirror.yaml} $${SECRET}\nhooks: [x]' }];
  await runtime.call('routes.update', { route: id, keys: { ...keys, replace } });
  expect(runtime.config.routes[0]).toMatchObject({ footer: 'Join us', replace });
});

test('concurrent edits from two processes are all written', async () => {
  const { sandbox, openFile } = await createReloadEnvironment();
  const runtimes = [await openFile(), await openFile()];
  const accounts = Array.from({ length: 6 }, (_, index) => sandbox.mastodon.addAccount(`new${index}`));
  await Promise.all(accounts.map((account, index) => runtimes[index % 2].call('accounts.add', toAddInput(account))));
  const { config } = await openFile();
  expect(accounts.map(({ name }) => config.accounts[name].access_token)).toEqual(accounts.map(({ token }) => token));
});

test('a read-only file is said to be so', async () => {
  const { directory, openFile } = await createReloadEnvironment();
  chmodSync(join(directory, 'tgmirror.yaml'), 0o444);
  const { call } = await openFile();
  expect(await call('routes.list', {})).toMatchObject({ writable: false });
  await expect(call('routes.remove', { route: '@news' })).rejects.toThrow(/tgmirror.yaml is read-only/);
});
