import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createImage, createVideo } from '@tgmirror/sandbox';
import { expect, test, vi } from 'vitest';
import { runCommand, runJsonCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { EXAMPLE_PACKAGE, linkPackages, startNoticeboardAccount } from '../support/example-plugin.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { expectPoll } from '../support/wait.ts';

vi.setConfig({ testTimeout: 180_000 });

const SHOUT_PLUGIN = `export default (api) => api.registerTransform('shout', ({ text }) => ({ text: text.toUpperCase() }));`;

async function createPluginEnvironment() {
  const environment = await createFleetEnvironment({ config: { timing: { lease_seconds: 30 } } });
  const { directory, config, saveConfig, url } = environment;
  const board = await startNoticeboardAccount();
  linkPackages(directory);
  writeFileSync(join(directory, 'shout.mjs'), SHOUT_PLUGIN);
  config.plugins = [EXAMPLE_PACKAGE, './shout.mjs'];
  config.accounts = { board: board.config };
  config.routes = [{ from: '@news', to: ['board'], transforms: ['shout'] }];
  saveConfig();
  return { ...environment, board, ...createDaemonClient(url, config.http.token) };
}

test("a plugin's provider has a queue, actions, doctor, the console and metrics, and may be removed", async () => {
  const { directory, channel, board, toot, config, saveConfig, startLocal, request, post } =
    await createPluginEnvironment();
  const service = await waitUntilReady(startLocal('run'));
  channel.post({ text: 'Hello', photo: await createImage() });
  channel.post({ text: 'Clip', video: createVideo() });
  await expectPoll(() => board.getTimeline()).toMatchObject([
    { text: 'HELLO', media: [{ kind: 'image' }] },
    { text: expect.stringMatching(/^CLIP\s+Video on Telegram/) },
  ]);
  expect((await post('/v1/actions/noticeboard.create_post', { text: 'By HTTP' })).body.status).toBe('published');
  await runJsonCommand(directory, 'action', 'noticeboard.create_post', '--params', '{"text": "By CLI"}');
  expect(board.getTexts().slice(2)).toEqual(['By HTTP', 'By CLI']);
  expect(await runJsonCommand(directory, 'preview', '@news/1')).toMatchObject([{ parts: [{ text: 'HELLO' }] }]);
  expect((await request('/openapi.json')).body.paths).toHaveProperty(['/v1/actions/noticeboard.create_post']);
  expect((await request('/admin/queues/api/queues')).text).toContain('mirror-noticeboard');
  expect((await request('/page/accounts')).text).toContain('light-dark(#9a5b13, #e0a458)');
  expect((await request('/metrics')).text).toContain('provider="noticeboard"');
  board.revoke();
  expect((await runCommand(directory, ['doctor'])).stdout).toMatch(/Noticeboard rejected the token.*Settings > API/s);
  await service.stop();

  Object.assign(config, { plugins: [], accounts: { toot: toot.config }, routes: [] });
  saveConfig();
  await waitUntilReady(startLocal('run'));
  for (const path of ['/v1/status', '/v1/publications', '/page/overview', '/page/posts', '/metrics']) {
    expect([path, (await request(path)).status]).toEqual([path, 200]);
  }
});

test("a remote worker publishes through a plugin's provider and transform, and never without the transform", async () => {
  const { directory, url, channel, board, config, startLocal, listPublications } = await createPluginEnvironment();
  const startRemoteWorker = (plugins: string[], ...args: string[]) => {
    const { redis_url, http, accounts } = config;
    const workerConfig = { redis_url, http, accounts, plugins, data_dir: './unused' };
    writeFileSync(join(directory, 'worker.yaml'), JSON.stringify(workerConfig));
    return waitUntilReady(startCommand(directory, ['worker', '--config', 'worker.yaml', '--store', url, ...args]));
  };
  await waitUntilReady(startLocal('run', '--roles', 'poll,ingest,albums'));
  const incompleteWorker = await startRemoteWorker([EXAMPLE_PACKAGE], '--roles', 'mirror-noticeboard');
  channel.post('Hello');
  await expectPoll(() => listPublications()).toMatchObject([{ reason: expect.stringContaining('lists no plugin') }]);
  await incompleteWorker.stop();
  await startRemoteWorker(config.plugins);
  await expectPoll(() => board.getTexts()).toEqual(['HELLO']);
});
