import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { runCommand } from '../support/command.ts';
import { openMirror } from '../support/mirror.ts';
import { startTestRedis } from '../support/redis.ts';
import { createTestEnvironment, type TestEnvironment } from '../support/test-environment.ts';

async function listProblems(environment: TestEnvironment): Promise<string[]> {
  const { ok, checks } = await (await openMirror(environment)).call('doctor');
  const problems = checks.filter(({ status }) => status === 'problem');
  expect(ok).toBe(problems.length === 0);
  return problems.map(({ check, detail, fix }) => `${check}: ${detail} ${fix}`);
}

test('a valid setup passes, with nothing posted, polled or written', async () => {
  const { directory, sandbox, channel, accounts } = await createTestEnvironment();
  channel.post('Pending');
  const { code, stdout } = await runCommand(directory, ['doctor']);

  expect(code).toBe(0);
  expect(stdout).toMatch(/✓ ffmpeg.*✓ account bird.*No problems/s);
  expect(accounts.flatMap((account) => account.history)).toEqual([]);
  expect(sandbox.telegram.requests.filter(({ path }) => !/\/get(Me|Chat|WebhookInfo)/.test(path))).toEqual([]);
  expect(existsSync(join(directory, 'data'))).toBe(false);
});

const PROBLEM_CASES: [string, (environment: TestEnvironment) => unknown, RegExp][] = [
  ['a bad token', ({ sandbox }) => Object.assign(sandbox.telegram, { revoked: true }), /^bot token.*@BotFather/],
  ['an unreachable Telegram', ({ sandbox }) => sandbox.telegram.stop(), /^bot token.*is unreachable.*connection/],
  ['the bot not in the channel', ({ channel }) => channel.setMembership('left'), /^channel @news.*as an administrator/],
  [
    'a bot that sees no posts',
    ({ channel }) => channel.setMembership('member'),
    /not an administrator.*Make @sandbox_bot/,
  ],
  [
    'a webhook that blocks polling',
    ({ sandbox: { telegram } }) => telegram.setWebhook(`${telegram.url}/hook`),
    /^webhook.*rejects polls.*external.*<token>\/deleteWebhook/,
  ],
  [
    'a webhook that is missing',
    ({ config }) => Object.assign(config.telegram ?? {}, { intake: 'webhook', webhook_secret: 'secret' }),
    /^webhook.*no update arrives.*webhook_url/,
  ],
  [
    'a missing read scope',
    ({ toot }) => Object.assign(toot.settings, { scopes: ['profile', 'write:statuses', 'write:media'] }),
    /^account toot.*read:statuses/,
  ],
  ['a revoked app password', ({ sky }) => sky.revoke(), /^account sky.*App passwords/],
  [
    'a read-only X app',
    ({ bird }) => Object.assign(bird.settings, { readOnly: true }),
    /^account bird.*(Read and write|tweet\.write)/,
  ],
  ['an unknown alerts chat', ({ config }) => Object.assign(config, { alerts: { chat: 42 } }), /^alerts chat.*\/start/],
  [
    'alerts to a mirrored channel',
    ({ config, channel }) => Object.assign(config, { alerts: { chat: channel.id } }),
    /^alerts chat.*is mirrored/,
  ],
  [
    'a full disk',
    ({ config }) => Object.assign(config, { media: { min_free_mb: 1e12 } }),
    /^data folder.*Free disk space/,
  ],
];

test.each(PROBLEM_CASES)('reports %s, with its fix', async (_, causeProblem, pattern) => {
  const environment = await createTestEnvironment();
  await causeProblem(environment);
  expect(await listProblems(environment)).toEqual([expect.stringMatching(pattern)]);
});

test('follows a renamed channel, and reports another channel that has taken its username', async () => {
  const environment = await createTestEnvironment();
  environment.channel.post('Pins the chat id');
  await (await openMirror(environment)).call('poll');
  environment.channel.username = 'renamed';
  expect(await listProblems(environment)).toEqual([]);
  environment.sandbox.telegram.addChannel({ username: 'news' });
  expect(await listProblems(environment)).toEqual([expect.stringContaining('belongs to another chat')]);
});

test('reports a Redis with an eviction policy, and one that is down', async () => {
  const environment = await createTestEnvironment();
  const redis = await startTestRedis();
  environment.config.redis_url = redis.url;
  expect(await listProblems(environment)).toEqual([]);

  const client = new Redis(redis.url);
  await client.config('SET', 'maxmemory-policy', 'allkeys-lru').finally(() => client.disconnect());
  expect(await listProblems(environment)).toEqual([expect.stringMatching(/^redis.*allkeys-lru.*noeviction/)]);
  await redis.stop();
  expect(await listProblems(environment)).toEqual([expect.stringMatching(/^redis.*does not respond/)]);
});

test.each([
  ['data folder', (directory: string) => writeFileSync(join(directory, 'data'), 'Not a directory.')],
  [
    'database',
    (directory: string) => {
      mkdirSync(join(directory, 'data'));
      writeFileSync(join(directory, 'data/tgmirror.db'), 'Not a database.');
    },
  ],
])('exits with 1 when the %s is unusable, and still runs the other checks', async (check, breakStorage) => {
  const { directory, toot } = await createTestEnvironment();
  breakStorage(directory);
  toot.revoke();
  const { code, stdout } = await runCommand(directory, ['doctor', '--json']);

  expect(code).toBe(1);
  expect(JSON.parse(stdout).checks.filter(({ status }: { status: string }) => status === 'problem')).toMatchObject([
    { check, fix: expect.any(String) },
    { check: 'account toot' },
  ]);
  expect(stdout).not.toContain(toot.config.access_token);
});
