import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { findFreePort } from '@tgmirror/queue/testing';
import { createImage } from '@tgmirror/sandbox';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand, runJsonCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { EXAMPLE_PACKAGE, linkPackages } from '../support/example-plugin.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { openMirror, startMirror } from '../support/mirror.ts';
import { createTempDirectory, createTestEnvironment } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';
import { SCRIPT_BLOCKS } from './code-blocks.ts';

vi.setConfig({ testTimeout: 120_000 });

/** Starts `code` with Node, as a program in `directory` that has the built package installed. */
function startScript(directory: string, code: string, env = {}) {
  linkPackages(directory);
  writeFileSync(join(directory, 'example.mjs'), code);
  return startCommand(directory, [], { bin: 'example.mjs', env });
}

/** Resolves with the standard output of a program that must succeed. */
async function readOutput({ exited }): Promise<string> {
  const result = await exited;
  expect(result, result.stderr).toMatchObject({ code: 0 });
  return result.stdout;
}

/** Runs `code` in this process, where the workspace's aliases resolve. */
async function importScript(code: string, globals: object): Promise<void> {
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
  onTestFinished(() => void vi.unstubAllGlobals());
  const file = join(createTempDirectory(), 'example.ts');
  writeFileSync(file, code);
  await import(file);
}

async function ingestPost(environment, text: string): Promise<void> {
  const { call, close } = await openMirror(environment);
  await call('ingest', { updates: [{ update_id: 1, channel_post: environment.channel.post(text) }], mirror: true });
  await close();
}

async function runProducer(code: string, accountName: string): Promise<void> {
  const environment = await createFleetEnvironment({ config: { telegram: { intake: 'external' } } });
  const { directory, channel, redis, startLocal } = environment;
  await waitUntilReady(startLocal('run'));
  const prelude = `const update = ${JSON.stringify({ update_id: 1, channel_post: channel.post('Hello') })};\n`;
  expect(await readOutput(startScript(directory, prelude + code, { REDIS_URL: redis.url }))).toContain(
    `account: '${accountName}'`,
  );
  await expectPoll(() => environment[accountName].getTexts()).toEqual(['Hello']);
}

/** Starts `tgmirror run` with `code` as a plugin whose transform `name` is on the route. */
async function startWithTransform(code: string, name: string, env = {}) {
  const environment = await createTestEnvironment({
    config: { plugins: ['./plugin.mjs'] },
    route: { transforms: [name], language: 'en' },
  });
  writeFileSync(join(environment.directory, 'plugin.mjs'), code);
  await waitUntilReady(startCommand(environment.directory, ['run'], { env }));
  return environment;
}

const createLinkEntity = (offset: number, length: number) => ({
  type: 'text_link',
  offset,
  length,
  url: 'https://example.com/a',
});

/** How each JavaScript or TypeScript example is run, and what it must do, by the id of its block. */
const SCENARIOS: Record<string, (code: string) => Promise<void>> = {
  async 'docs/events.md Receiving 1'(code) {
    const [port, secret] = [await findFreePort(), `whsec_${btoa('s'.repeat(32))}`];
    const environment = await createTestEnvironment({
      config: { events: [{ url: `http://127.0.0.1:${port}`, secret }] },
    });
    const receiver = startScript(environment.directory, code, { PORT: String(port), EVENTS_SECRET: secret });
    await expectPoll(async () => (await fetch(`http://127.0.0.1:${port}`)).status).toBe(400);
    await startMirror(environment);
    environment.channel.post('Hello');
    await receiver.waitForOutput(/publication\.published toot/);
  },

  async 'docs/events.md In the library 1'(code) {
    const environment = await createTestEnvironment();
    await ingestPost(environment, 'Hello');
    expect(await readOutput(startScript(environment.directory, code))).toContain('publication.published toot');
  },

  'docs/fleet.md The typed producer 1': (code) => runProducer(code, 'toot'),
  'docs/fleet.md A plain BullMQ client 1': (code) => runProducer(code, 'sky'),

  async 'docs/intake.md Hooks 1'(code) {
    const { directory, channel } = await createTestEnvironment({ config: { hooks: ['./hooks.mjs'] } });
    writeFileSync(join(directory, 'hooks.mjs'), code);
    channel.post('Hello');
    expect((await runCommand(directory, ['poll'])).stderr).toContain('1 updates from');
  },

  async 'docs/library.md The library 1'(code) {
    const environment = await createTestEnvironment({ route: { exclude: [{ text: 'harbour' }] } });
    await ingestPost(environment, 'The harbour at dawn');
    const output = await readOutput(startScript(environment.directory, code));
    expect(environment.toot.getTexts()).toEqual(['Hello']);
    expect(output).toContain('The harbour at dawn');
    expect(output).toContain(environment.toot.getTimeline()[0].url);
  },

  async 'docs/library.md Files 1'(code) {
    const routes = [{ from: -1001234567890, to: ['sky'] }];
    const { directory, sky } = await createTestEnvironment({ config: { routes } });
    mkdirSync(join(directory, 'photos'));
    writeFileSync(join(directory, 'photos/harbour.jpg'), await createImage());
    expect(await readOutput(startScript(directory, code))).toBe('published []\n');
    expect(sky.getTimeline()).toMatchObject([{ text: 'The harbour at dawn', media: [{ kind: 'image' }] }]);
  },

  async 'docs/plugins.md Transforms 1'(code) {
    const service = createServer(async (request, response) => {
      const { q, target } = await json(request);
      response.end(JSON.stringify({ translatedText: { 'Bonjour en': 'Hello' }[`${q} ${target}`] }));
    }).listen(0, '127.0.0.1');
    await once(service, 'listening');
    onTestFinished(() => void service.close());
    const env = { TRANSLATE_URL: `http://127.0.0.1:${service.address().port}` };
    const { channel, toot } = await startWithTransform(code, 'translate', env);
    channel.post({ text: 'Bonjour', entities: [createLinkEntity(0, 7)] });
    await expectPoll(() => toot.getTexts()).toEqual(['Hello\nhttps://example.com/a']);
  },

  async 'docs/plugins.md Transforms 2'(code) {
    const { directory, channel, toot } = await startWithTransform(code, 'house-style');
    channel.post('DRAFT: not yet');
    channel.post({ text: 'Read this', entities: [createLinkEntity(5, 4)] });
    await expectPoll(() => toot.getTimeline()).toMatchObject([{ links: ['https://example.com/a?utm_source=toot'] }]);
    expect(await runJsonCommand(directory, 'preview', '@news/1', '--account', 'sky')).toMatchObject([
      { reason: expect.stringContaining('it is a draft') },
    ]);
  },

  async 'docs/plugins.md The conformance suite 1'(code) {
    const directory = createTempDirectory();
    linkPackages(directory);
    const bin = join(directory, 'node_modules', EXAMPLE_PACKAGE, 'test/example.js');
    writeFileSync(bin, code);
    expect(await readOutput(startCommand(directory, [], { bin }))).toMatch(/pass \d\d/);
  },

  async 'docs/sandbox.md The sandbox 1'(code) {
    const onPost = vi.fn();
    const startTgmirror = (config) => startMirror({ config, directory: createTempDirectory() });
    const program = code.replace(/^\/\/ Write .*/m, 'await startTgmirror(config);');
    await importScript(`${program}onPost(post);`, { startTgmirror, onPost });
    expect(onPost.mock.calls).toMatchObject([[{ text: 'Hello #world', media: [{ kind: 'image' }] }]]);
  },

  async 'docs/sandbox.md Faults 1'(code) {
    const environment = await createTestEnvironment();
    const { sandbox, toot, bird, channel } = environment;
    await startMirror(environment);
    const worker = { kill: vi.fn(() => bird.getTexts()) };
    // The first create loses its response, and the second one is held.
    const program = code.replace(/^await hold/m, 'postTwice();\n$&');
    const postTwice = () => ['One', 'Two'].map((text) => channel.post(text));
    const { x, mastodon, bluesky } = sandbox;
    await importScript(program, { x, mastodon, bluesky, account: toot, random: () => 1, worker, postTwice });
    expect(worker.kill).toHaveReturnedWith(['One', 'Two']);
  },
};

test('every example has a scenario, and every scenario an example', () => {
  expect(SCRIPT_BLOCKS.map(({ id }) => id).sort()).toEqual(Object.keys(SCENARIOS).sort());
});

test.each(SCRIPT_BLOCKS.map(({ id, code }) => [id, code]))('%s runs', (id, code) => SCENARIOS[id](code));
