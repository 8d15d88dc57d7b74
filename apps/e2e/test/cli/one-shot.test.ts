import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../support/command.ts';
import { getUndatedTexts } from '../support/content.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { toUpdateLines } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

const CREATE = { operation: 'create' } as const;

test('without a running worker, a command publishes what is waiting, unless --no-publish is given', async () => {
  const { directory, channel, accounts, toot } = await createTestEnvironment();
  await runCommand(directory, ['send', String(channel.id), '-', '--no-publish'], { input: '\ufeffFirst\r\n' });
  expect(toot.history).toEqual([]);

  const { stdout, stderr } = await runCommand(directory, ['send', String(channel.id), '- second', '--json']);
  expect(JSON.parse(stdout).ref).toBe(`${channel.id}/2`);
  expect(stderr).toMatch(/^\D*6 published\D*$/);
  for (const account of accounts) expect(account.getTexts()).toEqual(['First', '- second']);
});

test('ingest --mirror publishes from a pipe that stays open', async () => {
  const { directory, sandbox, channel, toot } = await createTestEnvironment();
  const ingest = startCommand(directory, ['ingest', '-', '--mirror']);
  ingest.child.stdin.write(toUpdateLines([channel.post('Piped')]));
  await sandbox.waitFor(() => toot.history.length > 0);
  ingest.child.stdin.end();
  expect(await ingest.exited).toMatchObject({ code: 0, stdout: '1 update stored.\n' });
  expect(toot.getTexts()).toEqual(['Piped']);
});

test('backfill and retract change nothing without --yes', async () => {
  const { directory, channel, bird } = await createTestEnvironment({ route: { backfill_interval_seconds: 1 } });
  const history = ['One', 'Two'].map((text) => channel.post({ text, date: 1_700_000_000 }));
  await runCommand(directory, ['ingest', '-'], { input: toUpdateLines(history) });

  const unconfirmed = await runCommand(directory, ['backfill', '@news']);
  expect(unconfirmed.code).toBe(2);
  expect(unconfirmed.stderr).toMatch(/\b2 posts.*\$0\.03\b.*--yes/s);
  expect(bird.history).toEqual([]);
  expect(await runJsonCommand(directory, 'backfill', '@news', '--yes')).toMatchObject({ queued: true, posts: 2 });

  expect((await runCommand(directory, ['publications', 'retract', '@news/1'])).code).toBe(2);
  expect(getUndatedTexts(bird)).toEqual(['One', 'Two']);
  await runJsonCommand(directory, 'publications', 'retract', `${channel.id}/1`, '--yes');
  expect(getUndatedTexts(bird)).toEqual(['Two']);
});

test('failed, held and outdated publications are reported, and fixed by retry, resolve and replace', async () => {
  const { directory, sandbox, toot, bird } = await createTestEnvironment({
    config: { timing: { reconcile_seconds: 0 } },
  });
  const rejectionRule = sandbox.mastodon.faults.add(CREATE, { kind: 'status', status: 422 });
  sandbox.x.faults.once(CREATE, { kind: 'reset' });
  expect((await runCommand(directory, ['send', '@news', 'Hello'])).stderr).toMatch(/failed.* toot/);
  const pollAndListWaiting = async () => {
    await runCommand(directory, ['poll']);
    return runJsonCommand(directory, 'publications', 'list', '--status', 'waiting');
  };
  await expectPoll(pollAndListWaiting).toEqual([]);
  expect((await runCommand(directory, ['status'])).stdout).toMatch(/--status held\n.*--status failed/);

  expect((await runCommand(directory, ['publications', 'retry', '@news/1'])).code).toBe(1);
  rejectionRule.remove();
  await runJsonCommand(directory, 'publications', 'retry', '@news/1');
  await runJsonCommand(directory, 'publications', 'resolve', '@news/1', '--resend');
  expect(toot.getTexts()).toEqual(['Hello']);
  expect(bird.getTexts()).toEqual(['Hello']);

  bird.settings.premium = false;
  expect((await runCommand(directory, ['edit', '@news/1', 'Goodbye'])).stderr).toMatch(/bird: 1 post left/);
  await runJsonCommand(directory, 'publications', 'replace', '@news/1');
  expect(bird.getTexts()).toEqual(['Goodbye']);
});

test('send accepts --buttons, and answer responds to a callback query', async () => {
  const { directory, sandbox, channel } = await createTestEnvironment();
  const buttons = '[[{"text": "Yes", "callback_data": "yes"}]]';
  await runJsonCommand(directory, 'send', '@news', 'Vote', '--buttons', buttons, '--no-publish');
  await runJsonCommand(directory, 'answer', channel.pressButton(1, 'yes'), 'Counted', '--alert');
  expect(JSON.stringify([...sandbox.telegram.callbackAnswers])).toContain('Counted');
});

test('an error from a network fails an action and stops a list, and --stateless writes no file', async () => {
  const { directory, sandbox, toot } = await createTestEnvironment();
  sandbox.x.faults.add(CREATE, { kind: 'rate-limit', until: Date.now() + 600_000 });
  const rateLimited = await runCommand(
    directory,
    ['action', 'x.create_post', '--params', '-', '--stateless', '--json'],
    {
      input: '{"text": "Hello"}',
    },
  );
  expect(rateLimited.code).toBe(1);
  expect(JSON.parse(rateLimited.stdout)).toMatchObject({
    error: { code: 'rate_limited' },
    retry_at: expect.any(String),
  });

  const createPostAction = (provider: string, text: string) => ({
    action: `${provider}.create_post`,
    params: { text },
  });
  const list = [
    { ...createPostAction('x', 'Hello'), on_error: [createPostAction('mastodon', 'X is unavailable')] },
    createPostAction('mastodon', 'Next'),
  ];
  writeFileSync(join(directory, 'list.json'), `\ufeff${JSON.stringify(list)}`);
  expect((await runCommand(directory, ['actions', 'list.json', '--stateless'])).code).toBe(1);
  expect(toot.getTexts()).toEqual(['X is unavailable']);
  expect((await runCommand(directory, ['actions', 'list.json', '--stateless', '--no-stop-on-error'])).code).toBe(1);
  expect(toot.getTexts()).toEqual(['X is unavailable', 'X is unavailable', 'Next']);
  expect(readdirSync(directory)).toEqual(['list.json', 'tgmirror.yaml']);
});

test('a post published after a backup is not published again after the restore', async () => {
  const { directory, toot } = await createTestEnvironment();
  await runJsonCommand(directory, 'send', '@news', 'Once', '--no-publish');
  await runJsonCommand(directory, 'backup', 'copy.db');
  await runJsonCommand(directory, 'poll');
  expect(await runJsonCommand(directory, 'restore', 'copy.db')).toMatchObject({ held: 3 });
  await runJsonCommand(directory, 'poll');
  expect(toot.history).toHaveLength(1);
});

test('poll passes its batch to a hook module, which may use top-level await', async () => {
  const { directory, channel } = await createTestEnvironment({ config: { hooks: ['./hooks.mjs'] } });
  writeFileSync(
    join(directory, 'hooks.mjs'),
    `const { writeFile } = await import('node:fs/promises');
    export default (hooks) => hooks.register('note', ({ updates }) => writeFile('seen', updates[0].channel_post.text));`,
  );
  channel.post('Hooked');
  await runJsonCommand(directory, 'poll');
  expect(readFileSync(join(directory, 'seen'), 'utf8')).toBe('Hooked');
});
