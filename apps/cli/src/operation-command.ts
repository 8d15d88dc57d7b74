import { type OperationContract, type OperationResult, type Operations, operations } from '@tgmirror/operations';
import type { Runtime } from '@tgmirror/runtime';
import type { Command } from 'commander';
import type * as z from 'zod';
import { type StoreAccess, withRuntime } from './command-context.ts';
import { withExamples } from './command-line.ts';
import { addNoPublishOption, publishPending } from './inline-publishing.ts';
import { type CommandInput, type FieldSyntax, OperationFields } from './operation-fields.ts';
import { printNotice, printResult } from './output.ts';

export type OperationName = keyof Operations;
type FieldName<Name extends OperationName> = keyof z.input<Operations[Name]['input']>;

/** The command-line interface of an operation. */
export interface CommandDefinition<Name extends OperationName, Result = OperationResult<Name>> {
  examples: string[];
  /** Overrides the operation's summary. */
  summary?: string;
  fields?: { [Field in FieldName<Name>]?: FieldSyntax };
  /** Default: `read` if the operation's HTTP route is a GET, otherwise `write`. */
  access?: StoreAccess;
  /** Converts command-line values to the operation's input, such as a path to the file's content. */
  prepare?(input: CommandInput): CommandInput | Promise<CommandInput>;
  /** Default: `call(input)`. */
  run?(
    call: (input: CommandInput) => Promise<Result>,
    input: CommandInput,
    invocation: { runtime: Runtime; command: Command },
  ): Promise<Result>;
  /** Formats the result for output without --json. */
  format(result: Result): string;
  /** For a paginated list: formats the option that requests the page after `lastRow`. */
  formatNextPageOption?(lastRow: Result extends (infer Row)[] ? Row : never): string;
  /** Whether the command exits with 1 after printing `result`. */
  isFailure?(result: Result): boolean;
  /** Whether the command can leave posts waiting. It then publishes them, unless a running process will. */
  publishes?: boolean | ((result: Result) => boolean);
  /** Whether publishing continues between the posts of a paced backfill. */
  waitForBackfill?: boolean;
}

/** Adds a command for the operation, named after the last segment of `name`: `messages.list` becomes `list`. */
export function addOperation<Name extends OperationName>(
  parent: Command,
  name: Name,
  definition: CommandDefinition<Name>,
): Command {
  const operation: OperationContract = operations[name];
  const command = parent.command(name.replace(/.*\./, '')).description(definition.summary ?? operation.summary);
  const fields = new OperationFields(command, operation.input, definition.fields as Record<string, FieldSyntax>);
  const { publishes, prepare = (input) => input, run = (call, input) => call(input) } = definition;
  if (publishes) addNoPublishOption(command);

  return withExamples(command, definition.examples).action(async () => {
    const input = await prepare(fields.getInput());
    const { limit } = fields.parseInput(input);
    const access = definition.access ?? (operation.route.startsWith('GET') ? 'read' : 'write');
    await withRuntime(command, command.opts().stateless ? 'memory' : access, async (runtime) => {
      const result = await run((input) => runtime.call(name, input), input, { runtime, command });
      printResult(command, result, () => definition.format(result));
      if (definition.formatNextPageOption && Array.isArray(result) && result.length === limit && process.stdout.isTTY) {
        printNotice(`For more, add ${definition.formatNextPageOption(result.at(-1) as never)}`);
      }
      if (definition.isFailure?.(result)) process.exitCode = 1;
      if (typeof publishes === 'function' ? publishes(result) : publishes)
        await publishPending(runtime, command, definition);
    });
  });
}
