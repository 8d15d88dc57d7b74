import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '@tgmirror/base';
import { PROTOCOL, PROTOCOL_HEADER } from '@tgmirror/publish-store';
import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { connectToRedis } from '../support/redis.ts';
import { createTempDirectory } from '../support/test-environment.ts';
import { toUpdate } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

/** A process that exceeds either cap is killed. CPU seconds, unlike elapsed time, do not depend on the machine's load. */
const CAPS = { ulimit: '-t 10', env: { NODE_OPTIONS: '--max-old-space-size=200' } };
const SLOW = { timeout: 180_000 };

const BRACKETS = '['.repeat(500_000);
const createEmptyObjects = (count) => `[${'{},'.repeat(count)}{}]`;
const createChain = (first, toValue) =>
  [
    `a0: &a0 ${first}`,
    ...Array.from({ length: 40 }, (_, index) => `a${index + 1}: &a${index + 1} ${toValue(`*a${index}`)}`),
  ].join('\n');

const STATUS = ['status'];
const CASES = [
  ['500,000 brackets', STATUS, { 'tgmirror.yaml': `routes: ${BRACKETS}` }, /nested at most 100 levels/],
  ['nested block lists', STATUS, { 'tgmirror.yaml': '- '.repeat(400_000) }, /nested at most 100 levels/],
  ['a flat list', STATUS, { 'tgmirror.yaml': `hooks: [${'a,'.repeat(400_000)}]` }, /at most 100000 YAML tokens/],
  [
    'an alias bomb',
    STATUS,
    { 'tgmirror.yaml': createChain('[x]', (alias) => `[${alias}, ${alias}]`) },
    /aliases expand/,
  ],
  [
    'a merge bomb',
    STATUS,
    { 'tgmirror.yaml': createChain('{x: 1}', (alias) => `{<<: [${alias}, ${alias}]}`) },
    /aliases expand/,
  ],
  ['an alias cycle', STATUS, { 'tgmirror.yaml': 'routes: &a [*a]' }, /refer to themselves/],
  ['20,000 invalid routes', STATUS, { 'tgmirror.yaml': `routes: [${'a,'.repeat(20_000)}]` }, /and \d+ more/],
  ['unclosed variables', STATUS, { 'tgmirror.yaml': `log_level: "${'${A:-'.repeat(200_000)}"` }, /log_level/],
  [
    'a variable bomb',
    STATUS,
    { 'tgmirror.yaml': `log_level: "${`\${A}`.repeat(200_000)}"`, '.env': `A=${'a'.repeat(60_000)}` },
    /variables of one value/,
  ],
  ['an endless configuration', ['status', '--config', '/dev/zero'], {}, /larger than 1 MiB/],
  ['a large .env', STATUS, { 'tgmirror.yaml': '{}', '.env': 1024 * MIB }, /\.env.*larger than/],
  ['a deep list of actions', ['actions', 'input.json'], { 'input.json': BRACKETS }, /nested at most/],
  [
    'a wide list of actions',
    ['actions', 'input.json'],
    { 'input.json': createEmptyObjects(1e7) },
    /100000 JSON values/,
  ],
  ['a large list of actions', ['actions', 'input.json'], { 'input.json': 1024 * MIB }, /larger than 72 MiB/],
  ['a large file to preview', ['preview', 'input.json'], { 'input.json': 1024 * MIB }, /larger than 32 MiB/],
  ['a wide update', ['ingest', 'input.json'], { 'input.json': `{"a":${createEmptyObjects(1e7)}}` }, /at most 1 MiB/],
  [
    'a wide exported message',
    ['import', 'input.json'],
    { 'input.json': `{"messages":[${createEmptyObjects(1e7)}]}` },
    /JSON values/,
  ],
];

test.each(CASES)('the command rejects %s', async (_, args, files, message) => {
  const directory = createTempDirectory();
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(directory, name), typeof content === 'string' ? content : '');
    if (typeof content === 'number') truncateSync(join(directory, name), content);
  }
  const { code, stderr } = await runCommand(directory, args, CAPS);
  expect(stderr.slice(-5000)).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([1, 2]).toContain(code);
});

test('the library and the producer reject oversized, cyclic and exponential values', async () => {
  const directory = createTempDirectory();
  const [library, producer] = ['index', 'producer'].map(
    (name) => new URL(`../../../../dist/${name}.js`, import.meta.url),
  );
  const script = `
    import { open } from '${library}';
    import { Producer } from '${producer}';
    const message = { message_id: 1, date: 1, chat: { id: -1, type: 'channel' }, text: 'word '.repeat(6e6) };
    const cycle = {};
    cycle.routes = [cycle];
    let bomb = [];
    for (let depth = 0; depth < 50; depth++) bomb = [bomb, bomb];
    await using tgmirror = await open({ config: { accounts: { toot: { provider: 'mastodon', url: 'http://127.0.0.1:22500', access_token: 'token-0123456789' } } }, stateless: true });
    await using producer = new Producer({ redisUrl: '${join(directory, 'absent.sock')}' });
    const results = await Promise.allSettled([
      open({ config: cycle }),
      open({ config: { routes: bomb } }),
      tgmirror.call('ingest', { updates: [message] }),
      tgmirror.call('ingest', { updates: [{ update_id: 1, bomb }] }),
      tgmirror.call('preview', { updates: [message] }),
      tgmirror.call('x.create_post', { text: message.text }),
      tgmirror.call('x.mirror_telegram_message', { message }),
      producer.mirror('x', { message }),
    ]);
    console.log(JSON.stringify(results.map(({ reason }) => reason?.code)));`;
  const bin = join(directory, 'program.mjs');
  writeFileSync(bin, script);
  const { stdout, stderr } = await runCommand(directory, [], { ...CAPS, bin });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(Array(8).fill('too_large'));
});

test('a running process rejects oversized jobs and requests, and keeps mirroring', SLOW, async () => {
  const secret = 'webhook-secret-0123456789';
  const { directory, url, config, redis, channel, toot } = await createFleetEnvironment({
    config: { telegram: { intake: 'webhook', webhook_secret: secret } },
  });
  await waitUntilReady(startCommand(directory, ['run'], CAPS));
  const message = { ...channel.post('Large'), text: 'word '.repeat(6e6) };

  const connection = connectToRedis(redis.url);
  const queue = new Queue('mirror-mastodon', { prefix: 'tgmirror', connection });
  onTestFinished(() => queue.close());
  for (const [json, reason] of [
    [JSON.stringify({ message }), /at most 1 MiB/],
    [createEmptyObjects(1e7), /at most 1 MiB/],
    [BRACKETS, /nested at most/],
  ]) {
    const job = await queue.add('mirror_telegram_message', {}, { delay: 3_600_000 });
    await connection.hset(queue.toKey(job.id), 'data', json);
    await job.promote();
    await expectPoll(() => connection.hget(queue.toKey(job.id), 'failedReason')).toMatch(reason);
    expect(await connection.hstrlen(queue.toKey(job.id), 'data')).toBeLessThan(200);
  }

  const headers = {
    'content-type': 'application/json',
    'x-telegram-bot-api-secret-token': secret,
    [PROTOCOL_HEADER]: PROTOCOL,
  };
  const postJson = (path, body) =>
    createDaemonClient(url, config.http.token).request(path, { method: 'POST', headers, body });
  const largeMessage = { ...message, text: 'a'.repeat(2 * MIB) };
  for (const [path, body] of [
    ['/telegram/webhook', JSON.stringify(toUpdate(largeMessage))],
    ['/telegram/webhook', BRACKETS],
    ['/v1/updates', JSON.stringify(toUpdate(message))],
    ['/v1/actions', createEmptyObjects(1e7)],
    ['/v1/actions/mastodon.create_post', JSON.stringify({ text: message.text })],
    ['/v1/preview', JSON.stringify({ updates: [largeMessage] })],
    ['/ledger/submit', JSON.stringify(['mastodon', { message: largeMessage }])],
    ['/ledger/submit', JSON.stringify(['mastodon', { message }])],
    ['/ledger/write', BRACKETS],
  ]) {
    expect(await postJson(path, body), path).toMatchObject({ status: 413, body: { error: { code: 'too_large' } } });
  }

  await postJson('/telegram/webhook', JSON.stringify(toUpdate(channel.post('Small'))));
  await expectPoll(() => toot.getTexts()).toEqual(['Small']);
});
