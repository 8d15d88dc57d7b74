import { parseOrThrow } from '@tgmirror/base';
import { operations, parseActionName } from '@tgmirror/operations';
import { actions, PROVIDERS } from '@tgmirror/runtime';
import { type Command, Option } from 'commander';
import { withRuntime } from '../command-context.ts';
import { withExamples } from '../command-line.ts';
import { parseJson, readJson, STDIN, withFileErrors } from '../files.ts';
import { addOperation } from '../operation-command.ts';
import type { CommandInput } from '../operation-fields.ts';
import { printNotice, printResult } from '../output.ts';
import { formatFields, indentLines } from '../terminal/layout.ts';
import { formatActionResult } from '../views/publications.ts';

const createStatelessOption = (): Option =>
  new Option('--stateless', 'Keep all state in memory, without accessing the data directory');

export function addActionCommands(program: Command): void {
  const action = program
    .command('action')
    .description('Invoke one action on a network and wait until it has published')
    .argument('<name>', `A network (${PROVIDERS.names.join(', ')}), a dot and a verb`)
    .option('--params <json>', 'A JSON object; @FILE reads it from a file, and - from standard input', '{}')
    .addOption(createStatelessOption())
    .addHelpText('after', formatVerbHelp);
  const [exampleProvider] = PROVIDERS.names;
  withExamples(action, [
    `action ${exampleProvider}.create_post --params '{"text": "Hello"}'`,
    `action ${exampleProvider}.mirror_telegram_message --params @params.json --stateless`,
    `action ${exampleProvider}.flush_due_media_groups --params '{"dry_run": true}'`,
  ]).action(async (name: string, options: { params: string; stateless?: boolean }) => {
    const params = await readParams(options.params);
    const access = options.stateless ? 'memory' : 'write';
    const result = await withRuntime(action, access, (runtime) =>
      runtime.call(parseActionName(runtime.config.providers, name), params),
    );
    printResult(action, result, formatActionResult(result));
  });

  addOperation(program, 'actions', {
    fields: {
      actions: ['<file>', 'A JSON list of {action, params, on_error, stop_on_error}; - for standard input'],
      stop_on_error: ['--no-stop-on-error', 'Continue after an action fails'],
    },
    prepare: readActionList,
    examples: ['actions actions.json', 'actions - --stateless < actions.json'],
    run: (call, input) =>
      withFileErrors(undefined, () => call(input)).catch((error) => {
        for (const result of error.details?.results ?? []) printNotice(formatActionResult(result));
        throw error;
      }),
    format: (results) => results.map(formatActionResult).join('\n'),
    isFailure: (results) => results.some(({ status }) => status === 'failed'),
  }).addOption(createStatelessOption());
}

function readParams(argument: string): unknown {
  return argument === STDIN || argument.startsWith('@')
    ? readJson(argument.replace(/^@/, ''))
    : parseJson(argument, '--params');
}

/** The file contains the list, or the whole body of `POST /v1/actions`. */
async function readActionList({ actions: argument, stop_on_error }: CommandInput): Promise<CommandInput> {
  const file = String(argument);
  const content = await readJson(file);
  const body = Array.isArray(content) ? { actions: content } : content;
  const input = await withFileErrors(file, async () => parseOrThrow(operations.actions.input, body));
  return { ...input, stop_on_error: input.stop_on_error && stop_on_error };
}

function formatVerbHelp(): string {
  const [provider] = PROVIDERS.names;
  const entries = Object.entries(actions)
    .filter(([name]) => name.startsWith(`${provider}.`))
    .map(([name, { input }]) => [name.replace(/.*\./, ''), Object.keys(input.shape).join(', ')]);
  return `\nVerbs and their parameters:\n${indentLines(formatFields(Object.fromEntries(entries)))}`;
}
