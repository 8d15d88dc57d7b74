import { startProxy } from '@tgmirror/http/testing';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { runCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { createTempDirectory, createTestEnvironment } from '../support/test-environment.ts';

const CREDENTIALS = 'alice:proxy-password';

const getHosts = (...servers: { url: string }[]) => new Set(servers.map(({ url }) => new URL(url).host));

test('Telegram, its files and each account use the most specific proxy key', async () => {
  const { directory, sandbox, channel, accounts, config, saveConfig } = await createTestEnvironment();
  const [variableProxy, defaultProxy, telegramProxy, accountProxy] = [
    await startProxy(),
    await startProxy({ credentials: CREDENTIALS }),
    await startProxy({ protocol: 'socks5', credentials: CREDENTIALS }),
    await startProxy(),
  ];
  config.proxy = defaultProxy.url;
  Object.assign(config.telegram ?? {}, { proxy: telegramProxy.url });
  Object.assign(config.accounts?.bird ?? {}, { proxy: accountProxy.url });
  Object.assign(config.accounts?.sky ?? {}, { proxy: 'direct' });
  saveConfig();
  const command = await waitUntilReady(startCommand(directory, ['run'], { env: { ALL_PROXY: variableProxy.url } }));
  const photo = await createImage();
  channel.post({ text: 'Photo', photo });
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length === 1));

  for (const account of accounts) expect(account.getTimeline()[0]?.media[0]?.bytes).toEqual(photo);
  expect(variableProxy.targets).toEqual([]);
  expect(new Set(telegramProxy.targets)).toEqual(getHosts(sandbox.telegram));
  expect(new Set(accountProxy.targets)).toEqual(getHosts(sandbox.x));
  expect(new Set(defaultProxy.targets)).toEqual(getHosts(sandbox.mastodon));
  const { code, stderr } = await command.stop();
  expect(code).toBe(0);
  expect(stderr).not.toContain('proxy-password');
});

test('doctor uses the proxy variables, and names a failing proxy without its password', async () => {
  const { directory, sandbox } = await createTestEnvironment();
  const proxy = await startProxy({ credentials: CREDENTIALS });
  const env = { HTTP_PROXY: proxy.url, NO_PROXY: new URL(sandbox.x.url).host };
  expect(await runCommand(directory, ['doctor'], { env })).toMatchObject({ code: 0 });
  expect(new Set(proxy.targets)).toEqual(getHosts(sandbox.telegram, sandbox.bluesky, sandbox.mastodon));

  proxy.server.close();
  const { code, stdout, stderr } = await runCommand(directory, ['doctor', '--json'], {
    env: { HTTP_PROXY: proxy.url },
  });
  const failures = JSON.parse(stdout).checks.filter((check: object) => JSON.stringify(check).includes(proxy.origin));
  expect(code).toBe(1);
  expect(failures.map(({ check }: { check: string }) => check)).toEqual(
    expect.arrayContaining(['bot token', 'account sky', 'account toot', 'account bird']),
  );
  expect(stdout + stderr).not.toContain('proxy-password');
});

test('init uses the proxy variables', async () => {
  const { sandbox, config } = await createTestEnvironment();
  const proxy = await startProxy();
  const options = { env: { HTTP_PROXY: proxy.url }, input: `${config.telegram?.token}\n` };
  const { stdout, stderr } = await runCommand(
    createTempDirectory(),
    ['init', '--telegram-url', sandbox.telegram.url],
    options,
  );
  expect(stdout + stderr).toContain('@sandbox_bot');
  expect(new Set(proxy.targets)).toEqual(getHosts(sandbox.telegram));
});

test('a remote worker uses the proxy for the networks; the worker and health reach the daemon directly', async () => {
  const proxy = await startProxy({ protocol: 'socks5' });
  const { directory, sandbox, channel, accounts, url, startLocal, startRemoteWorker } = await createFleetEnvironment();
  await waitUntilReady(startLocal('run', '--roles', 'poll,ingest,albums'));
  await waitUntilReady(startRemoteWorker({ proxy: proxy.url }));
  channel.post('Text');
  await sandbox.waitFor(() => accounts.every(({ history }) => history.length === 1));
  expect(await runCommand(directory, ['health', '--store', url], { env: { ALL_PROXY: proxy.url } })).toMatchObject({
    code: 0,
  });
  expect(new Set(proxy.targets)).toEqual(getHosts(sandbox.bluesky, sandbox.mastodon, sandbox.x));
});

test('the demo ignores the proxy variables', async () => {
  const proxy = await startProxy();
  const result = await runCommand(createTempDirectory(), ['demo', '--once'], { env: { ALL_PROXY: proxy.url } });
  expect(result.code).toBe(0);
  expect(proxy.targets).toEqual([]);
});

test('an invalid proxy key is reported without its value', async () => {
  const { directory } = await createTestEnvironment({ config: { proxy: 'socks4://alice:abc@127.0.0.1:1' } });
  const { code, stderr } = await runCommand(directory, ['status']);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/proxy: .*socks5:\/\//);
  expect(stderr).not.toContain('alice');
});
