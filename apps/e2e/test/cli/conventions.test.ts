import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../support/command.ts';
import { createTempDirectory } from '../support/test-environment.ts';
import { toUpdateLines } from '../support/updates.ts';

const STACK_TRACE = /\n\s+at /;
const chat = { id: -1001234567890, type: 'channel', title: 'News' };
const createUpdateLines = (texts: string[]): string =>
  toUpdateLines(texts.map((text, index) => ({ message_id: index + 1, date: 1_700_000_000, chat, text })));

test.each([
  [['mesages'], 2, 'invalid', 'messages?'],
  [['messages'], 2, 'invalid', 'command'],
  [['messages', 'list', '--limit', 'ten'], 2, 'invalid', '--limit: '],
  [['messages', 'show', 'nonsense'], 2, 'invalid', '@my_channel/42'],
  [['messages', 'show', '-1001234567890/42'], 1, 'not_found', '-1001234567890/42'],
  [['run'], 1, 'config', 'tgmirror init'],
  [['status', '--config', 'absent.yaml'], 1, 'config', 'absent.yaml'],
  [['backup', 'copy.db'], 1, 'not_found', 'tgmirror.db'],
])(
  '%j exits with %i, prints one JSON error with the code %s, and creates no directory',
  async (args, exitCode, errorCode, subject) => {
    const directory = createTempDirectory();
    const { code, stdout, stderr } = await runCommand(directory, ['--json', ...args]);
    expect(code).toBe(exitCode);
    expect(JSON.parse(stdout).error).toEqual({ code: errorCode, message: expect.stringContaining(subject) });
    expect(stderr).toContain(subject);
    expect(stderr).not.toMatch(STACK_TRACE);
    expect(readdirSync(directory)).toEqual([]);
  },
);

test('a configuration error names the file, the key and the fix', async () => {
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'mine.yaml'), 'media:\n  storage_mod: file\n');
  const { code, stdout, stderr } = await runCommand(directory, ['--config', 'mine.yaml', 'run']);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/mine\.yaml.*media\.storage_mod\b.*storage_mode/s);
  expect(stderr).not.toMatch(STACK_TRACE);
});

test('an invalid input line fails with its line number, also on a pipe that stays open', async () => {
  const ingest = startCommand(createTempDirectory(), ['ingest', '-', '--json']);
  ingest.child.stdin.write(`${createUpdateLines(['Fine'])}{"update_id": oops}\n`);
  const { code, stdout } = await ingest.exited;
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    error: { message: expect.stringMatching(/^standard input: line 2/) },
    stored: 1,
  });
});

test('no control character of a post reaches the terminal, and JSON keeps them all', async () => {
  const directory = createTempDirectory();
  const text = 'red \x1b[31m bell \x07 csi \x9b2J \u202egnorw\nsecond line';
  await runCommand(directory, ['ingest', '-'], { input: createUpdateLines([text]) });
  const outputs = await Promise.all(
    [['list'], ['show', `${chat.id}/1`], ['list', '--chat', String(chat.id), '--json']].map((args) =>
      runCommand(directory, ['messages', ...args]),
    ),
  );
  for (const { stdout } of outputs) {
    expect(stdout).toContain('second line');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse(outputs[2]?.stdout ?? '')).toMatchObject([{ text }]);
});

test('a long list is printed completely, and closing stdout early causes no error', async () => {
  const directory = createTempDirectory();
  await runCommand(directory, ['ingest', '-'], { input: createUpdateLines(Array(500).fill('word '.repeat(400))) });
  expect(await runJsonCommand(directory, 'messages', 'list', '--limit', '500')).toHaveLength(500);

  const list = startCommand(directory, ['messages', 'list', '--limit', '500']);
  list.child.stdout.once('data', () => list.child.stdout.destroy());
  expect(await list.exited).toMatchObject({ code: 0, stderr: '' });
});
