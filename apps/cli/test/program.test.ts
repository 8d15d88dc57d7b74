import { readdirSync, readFileSync } from 'node:fs';
import { operations } from '@tgmirror/operations';
import type { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../src/program.ts';

const DOCS_DIRECTORY = new URL('../../../docs/', import.meta.url);

/** Input fields whose command-line argument has a different name. */
const RENAMED_FIELDS: Record<string, string> = {
  'ingest.updates': 'file',
  'import.path': 'export',
  'messages.search.query': 'words',
  'forward.to': 'chat',
  'copy.to': 'chat',
  'preview.ref': 'ref|file',
  'preview.updates': 'ref|file',
  'actions.actions': 'file',
};

const listLeafCommands = (command: Command, words: string[] = []): [string, Command][] =>
  command.commands.length === 0
    ? [[words.join('.'), command]]
    : command.commands.flatMap((child) => listLeafCommands(child, [...words, child.name()]));

const commands = new Map(listLeafCommands(createProgram()));

/** Parses `args` without running the command. */
function parseCommandLine(args: string[]) {
  const program = createProgram();
  let parsed: { name: string; args: unknown[]; options: object } | undefined;
  for (const [name, command] of listLeafCommands(program)) {
    command.action(() => {
      parsed = { name, args: command.processedArgs, options: command.optsWithGlobals() };
    });
  }
  program.parse(args, { from: 'user' });
  return parsed;
}

/** Splits a shell line into arguments, up to any comment, pipe or redirection. */
function splitArguments(line: string): string[] {
  const [, ...words] = line.match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  const end = words.findIndex((word) => /^([#|<>\\]|&&)/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/^(['"])(.*)\1$/, '$2'));
}

function getHelpText(command: Command): string {
  let text = '';
  command.configureOutput({ writeOut: (chunk) => (text += chunk) }).outputHelp();
  return text;
}

test.each(Object.entries(operations))('%s is a command that accepts each input field', (name, { input }) => {
  const { options = [], registeredArguments = [] } = commands.get(name) ?? {};
  const parameterNames = [...options, ...registeredArguments].map((parameter) => parameter.name().replace(/^no-/, ''));
  // `accounts login` prompts for redirected_url.
  const fields = Object.keys(input.shape)
    .filter((field) => field !== 'redirected_url')
    .map((field) => RENAMED_FIELDS[`${name}.${field}`] ?? field.replaceAll('_', '-'));
  expect(commands.has(name)).toBe(true);
  expect(parameterNames).toEqual(expect.arrayContaining(fields));
});

test.each([...commands])('the help of %s describes every parameter and has valid examples', (name, command) => {
  const parameters = [...command.options.filter(({ hidden }) => !hidden), ...command.registeredArguments];
  const undocumented = parameters.filter(({ description }) => !/^\S/.test(description));
  const examples = getHelpText(command).match(/^ {2}tgmirror .*/gm) ?? [];
  expect(undocumented.map((parameter) => parameter.name())).toEqual([]);
  expect(new Set(examples.map((line) => parseCommandLine(splitArguments(line))?.name))).toEqual(new Set([name]));
});

test('every command line in the docs parses', () => {
  const pages = readdirSync(DOCS_DIRECTORY).filter((name) => name.endsWith('.md'));
  const lines = pages.flatMap(
    (name) => readFileSync(new URL(name, DOCS_DIRECTORY), 'utf8').match(/(?<=^```sh\n)[^`]*/gm) ?? [],
  );
  const examples = lines.flatMap((block) => block.match(/^tgmirror .*/gm) ?? []);
  expect(examples.length).toBeGreaterThan(commands.size / 2);
  for (const line of examples) expect(parseCommandLine(splitArguments(line)), line).toBeDefined();
});

describe('an argument that starts with a dash', () => {
  test.each([
    { line: ['edit', '-100123/42', 'New'], args: ['-100123/42', 'New'] },
    { line: ['send', '-100123', '- item', '--silent'], args: ['-100123', '- item'], options: { silent: true } },
    { line: ['--json', 'pin', '--unpin', '-100123/42'], args: ['-100123/42'], options: { json: true, unpin: true } },
    { line: ['forward', '-1/2', '--config', 'a.yaml', '-3'], args: ['-1/2', '-3'], options: { config: 'a.yaml' } },
    { line: ['send', '-100123', '--', '--silent'], args: ['-100123', '--silent'] },
    { line: ['edit', '-100123/42', '--', '--json'], args: ['-100123/42', '--json'] },
    { line: ['messages', 'search', '-5°', '--chat', '-100123'], args: [['-5°']], options: { chat: '-100123' } },
  ])('is parsed as an operand in $line', ({ line, ...expected }) => {
    expect(parseCommandLine(line)).toMatchObject(expected);
  });

  test('is still rejected when it is a mistyped option', () => {
    expect(() => parseCommandLine(['send', '-100123', '--silnet'])).toThrow('Did you mean --silent?');
  });
});
