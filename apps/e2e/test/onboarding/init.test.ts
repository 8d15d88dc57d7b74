import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startProxy } from '@tgmirror/http/testing';
import { OffsetClock } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { runJsonCommand, startCommand } from '../support/command.ts';
import { startMirror } from '../support/mirror.ts';
import { pasteRedirect } from '../support/x-oauth.ts';
import { createOnboardingEnvironment, toInputLines } from './fixture.ts';

test('init and run, started in an empty directory, publish a first post on all three networks', async () => {
  const {
    startInit,
    inputs,
    secrets,
    directory,
    sandbox,
    telegram,
    channel,
    sky,
    accounts,
    readFile,
    loadWrittenConfig,
  } = await createOnboardingEnvironment();
  const operator = telegram.addUser();
  const init = startInit();
  init.child.stdin.write(toInputLines(inputs.bot, 'https://t.me/news', inputs.sky, inputs.toot, inputs.bird));
  const { code, stdout, stderr } = await pasteRedirect(
    init,
    toInputLines('', 'y', operator.id, 'n', 'Ukrainian!', 'UK'),
  );

  expect(code).toBe(0);
  expect(stdout).toContain('tgmirror run');
  expect(stderr).toMatch(/@BotFather.*App passwords.*read:statuses.*\$0\.20 for one that contains a link/s);
  for (const secret of secrets) expect(stdout + stderr + readFile('tgmirror.yaml')).not.toContain(secret);
  expect(statSync(join(directory, '.env')).mode & 0o777).toBe(0o600);
  expect(existsSync(/^# yaml-language-server: \$schema=(.*)/.exec(readFile('tgmirror.yaml'))?.[1] ?? '')).toBe(true);
  expect(loadWrittenConfig().alerts.chat).toBe(operator.id);
  expect(loadWrittenConfig().routes[0].language).toBe('uk');
  expect(accounts.flatMap((account) => account.history)).toEqual([]);
  expect(sky.logins).toBe(1);

  const run = startCommand(directory, ['run'], { env: { TGMIRROR_HTTP_PORT: '0' } });
  channel.post('Hello, world');
  operator.post('/status');
  await sandbox.waitFor(() => accounts.every((account) => account.getTexts().length > 0) && operator.sent.length > 0);
  expect(accounts.map((account) => account.getTexts())).toEqual(Array(3).fill(['Hello, world']));
  expect((await runJsonCommand(directory, 'doctor')).ok).toBe(true);
  expect((await run.stop()).code).toBe(0);
});

test('a private channel is discovered by a post, which is mirrored even if the first run is much later', async () => {
  const environment = await createOnboardingEnvironment();
  const { startInit, inputs, sandbox, telegram, toot, loadWrittenConfig } = environment;
  const otherChannel = telegram.addChannel({ title: 'Not \u001b[2J yours' });
  const ownChannel = telegram.addChannel({ title: 'Private notes' });
  const operator = telegram.addUser();
  otherChannel.post('Spam');
  const init = startInit();

  init.child.stdin.write(toInputLines(inputs.bot, ''));
  await init.waitForOutput(/“Not.*\[y\/N\]/);
  ownChannel.post('First');
  init.child.stdin.write(toInputLines('n', 'y', inputs.toot, '', 'y', ''));
  await init.waitForOutput(/Send \/start/);
  operator.post('/start');
  init.child.stdin.end(toInputLines('y', 'n'));
  const { code, stderr } = await init.exited;

  expect(code).toBe(0);
  expect(stderr).not.toContain('\u001b');
  expect(telegram.pendingUpdateCount).toBe(3);
  const { routes, alerts, accounts, data_dir } = loadWrittenConfig();
  expect(routes[0]?.from).toEqual(ownChannel.id);
  expect(alerts.chat).toEqual(operator.id);

  const clock = new OffsetClock();
  clock.advance(3_600_000);
  const { definition: _, ...mastodon } = accounts.mastodon;
  await startMirror(
    { ...environment, config: { telegram: telegram.config, routes, accounts: { mastodon }, data_dir } },
    { clock },
  );
  await sandbox.waitFor(() => toot.getTexts().length > 0);
  expect(toot.getTexts()).toEqual(['First']);
});

test("another program's bot is never polled, and its webhook is kept", async () => {
  const { runInit, inputs, telegram, channel, loadWrittenConfig } = await createOnboardingEnvironment();
  telegram.setWebhook(`${telegram.url}/hook/path-secret`);

  const { code, stdout, stderr } = await runInit(
    toInputLines(telegram.token, '', '', channel.id, inputs.toot, inputs.end),
  );

  expect(code).toBe(0);
  expect(loadWrittenConfig().telegram.intake).toBe('external');
  expect(stdout).toContain('ingest --mirror');
  expect(stderr).not.toContain('path-secret');
  expect(telegram.requests.filter(({ path }) => /getUpdates|(set|delete)Webhook/.test(path))).toEqual([]);
});

test('an unused webhook is removed after confirmation', async () => {
  const { runInit, inputs, telegram, directory } = await createOnboardingEnvironment();
  telegram.setWebhook(`${telegram.url}/hook`);
  await runInit(toInputLines(telegram.token, 'n', 'y', '@news', inputs.toot, inputs.end));
  expect((await runJsonCommand(directory, 'doctor')).ok).toBe(true);
});

test('each invalid input is explained immediately, and prompted for again', async () => {
  const { runInit, inputs, telegram, sandbox, sky, toot, loadWrittenConfig } = await createOnboardingEnvironment();
  telegram.addChannel({ username: 'elsewhere' }).membership = 'left';
  const accountWithoutReadScope = sandbox.mastodon.addAccount('writer', {
    scopes: ['profile', 'write:statuses', 'write:media'],
  });

  const { code, stderr } = await runInit(
    toInputLines(
      ['half-a-token', '1234567:wrong', telegram.token, 'perhaps', 'n'],
      ['https://t.me/+invite', '@elsewhere', '@news', ''],
      ['bluesky', sky.config.identifier, 'wrong-password'],
      ['mastodon', 'nowhere', sandbox.mastodon.url, accountWithoutReadScope.config.access_token],
      [...inputs.bird, 'http://127.0.0.1:8788/callback?state=other&code=other'],
      [...inputs.toot, ...inputs.toot],
      ['', 'y', '@news', 'n', 'n'],
    ),
  );

  expect(code).toBe(0);
  expect(stderr.match(/✗ .*/g)).toEqual(
    [
      /not a bot token/,
      /does not accept the bot token/,
      /y or n/,
      /invite link/,
      /not in that chat/,
      /one of: bluesky/,
      /app password/,
      /server at which you log in/,
      /read:statuses/,
      /state parameter/,
      /already/,
      /is mirrored/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(loadWrittenConfig().accounts).toMatchObject({ mastodon: toot.config });
  expect(loadWrittenConfig().routes[0]?.to).toEqual(['mastodon']);
});

test.each([
  ['at the last prompt', ['@news', 'TOOT', '', 'n']],
  ['while it waits for a post', ['']],
])('input that ends %s is an error, and nothing is written', async (_, remainingLines) => {
  const { runInit, inputs, directory } = await createOnboardingEnvironment();
  const { code, stderr } = await runInit(
    toInputLines(inputs.bot, ...remainingLines.map((line) => (line === 'TOOT' ? inputs.toot : line))),
  );
  expect(code).toBe(1);
  expect(stderr).toMatch(/error: .*`tgmirror init`/);
  expect(readdirSync(directory)).toEqual([]);
});

test('no file is overwritten without confirmation, and no existing variable is reused', async () => {
  const { runInit, inputs, directory, readFile, loadWrittenConfig, telegram, toot } =
    await createOnboardingEnvironment();
  const existingFiles = {
    'tgmirror.yaml': '# mine',
    '.env': 'TELEGRAM_BOT_TOKEN=1:other',
    'tgmirror.service': '# mine',
  };
  for (const [name, text] of Object.entries(existingFiles)) writeFileSync(join(directory, name), text);

  expect(await runInit(toInputLines(''))).toMatchObject({ code: 1, stderr: expect.stringContaining('--config') });
  expect(Object.keys(existingFiles).map(readFile)).toEqual(Object.values(existingFiles));

  const env = { MASTODON_TOKEN: 'somebody-else' };
  await runInit(toInputLines('y', inputs.bot, '@news', inputs.toot, '', 'n', 'y', ''), [], env);
  expect(readFile('.env')).toMatch(/^TELEGRAM_BOT_TOKEN=1:other\n/);
  expect(statSync(join(directory, '.env')).mode & 0o777).toBe(0o600);
  expect(readFile('tgmirror.service')).toBe('# mine');
  expect(loadWrittenConfig(env)).toMatchObject({ telegram: telegram.config, accounts: { mastodon: toot.config } });
});

test('the files are written next to --config, with a systemd unit that runs this installation', async () => {
  const { runInit, inputs, readFile } = await createOnboardingEnvironment();
  const input = toInputLines(inputs.bot, '@news', inputs.toot, '', 'n', 'y');
  const { stdout } = await runInit(input, ['--config', '100% mine/mirror.yaml', '--json']);

  expect(JSON.parse(stdout)).toMatchObject({ channel: '@news', accounts: ['mastodon'], alerts_chat: null });
  expect(readFile('100% mine/.env')).toContain('MASTODON_TOKEN=');
  const quotedArgs = /^ExecStart=(.*)/m.exec(readFile('100% mine/tgmirror.service'))?.[1]?.replaceAll('" "', '","');
  const [node, script, ...args] = JSON.parse(`[${quotedArgs}]`);
  expect(node).toEqual(process.execPath);
  expect(existsSync(script)).toBe(true);
  expect(args).toEqual(['run', '--config', expect.stringMatching(/^\/.*100%% mine\/mirror.yaml$/)]);
});

test('an unwritable directory is rejected before the first prompt', async () => {
  const { runInit, directory } = await createOnboardingEnvironment();
  writeFileSync(join(directory, 'file'), '');
  const { code, stderr } = await runInit('', ['--config', 'file/tgmirror.yaml']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: .*--config/);
});

test('--proxy is used for the checks, and is written to the configuration', async () => {
  const { runInit, inputs, loadWrittenConfig } = await createOnboardingEnvironment();
  const proxy = await startProxy();
  const { code } = await runInit(toInputLines(inputs.bot, '@news', inputs.toot, inputs.end), ['--proxy', proxy.url]);

  expect(code).toBe(0);
  expect(proxy.targets.length).toBeGreaterThan(1);
  expect(loadWrittenConfig().proxy).toBe(proxy.url);
});
