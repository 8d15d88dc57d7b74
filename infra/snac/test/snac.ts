import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { assert, onTestFinished, vi } from 'vitest';
import { createTempDirectory } from '../../../apps/e2e/test/support/test-environment.ts';
import { startLossyProxy } from '../../testing/lossy-proxy.ts';

const USERNAME = 'news';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const updateJson = (path, changes) => writeFileSync(path, JSON.stringify({ ...readJson(path), ...changes }));

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a new snac with one account, behind a proxy that can lose responses. Both stop when the test ends. */
export async function startSnac(userSettings = {}) {
  const binary = process.env.SNAC_BINARY ?? assert.fail('SNAC_BINARY is not set. Run infra/snac/run.sh.');
  const directory = join(createTempDirectory(), 'snac');
  const port = await findFreePort();
  const proxy = await startLossyProxy(`http://127.0.0.1:${port}`);
  onTestFinished(() => proxy.close());

  // The prompts are: address, port, host name, URL prefix, admin e-mail address.
  execFileSync(binary, ['init', directory], { input: `127.0.0.1\n${port}\n${new URL(proxy.url).host}\n\n\n` });
  updateJson(join(directory, 'server.json'), { protocol: 'http' });
  const output = execFileSync(binary, ['adduser', directory, USERNAME], { encoding: 'utf8', stdio: 'pipe' });
  const [, password] = /password is (\S+)/.exec(output);
  updateJson(join(directory, 'user', USERNAME, 'user.json'), userSettings);

  const child = spawn(binary, ['httpd', directory], { stdio: 'ignore' });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await closed;
  });

  const body = new URLSearchParams({ login: USERNAME, passwd: password });
  const response = await vi.waitFor(
    () => fetch(`${proxy.url}/oauth/x-snac-get-token`, { method: 'POST', body }),
    10_000,
  );
  const token = (await response.text()).trim();
  const { version } = await (await fetch(`${proxy.url}/api/v1/instance`)).json();

  /** The account's ActivityPub notes, oldest first, read from snac's files and not through the API under test. */
  function listNotes() {
    const notesDirectory = join(directory, 'user', USERNAME, 'private');
    return readdirSync(notesDirectory)
      .map((name) => readJson(join(notesDirectory, name)))
      .filter(({ id }) => id.startsWith(`${proxy.url}/${USERNAME}/p/`))
      .sort((a, b) => a.id.localeCompare(b.id));
  }

  return {
    proxy,
    listNotes,
    supportsDelete: !version.includes('snac/2.75'),
    config: { provider: 'mastodon', url: proxy.url, access_token: token },
  };
}
