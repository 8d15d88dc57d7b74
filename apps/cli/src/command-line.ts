import { Command, CommanderError, type ErrorOptions, InvalidArgumentError, type ParseOptionsResult } from 'commander';

const OPTION_PATTERN = /^--?[a-z][\w-]*(=|$)/i;

/** Parses `-1001234567890/42` or `"- a list item"` as an operand, where commander would report an unknown option. */
export class CommandLine extends Command {
  override createCommand(name?: string): Command {
    return new CommandLine(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(args);
    if (this.commands.length > 0) return parsed;
    const optionIndex = parsed.unknown.findIndex((arg) => arg === '--' || OPTION_PATTERN.test(arg));
    parsed.operands.push(...parsed.unknown.splice(0, optionIndex < 0 ? Infinity : optionIndex));
    if (parsed.unknown[0] === '--') parsed.operands.push(...parsed.unknown.splice(0).slice(1));
    return parsed;
  }

  override error(message: string, { code = 'commander.error' }: ErrorOptions = {}): never {
    const description = message.replace(/^error: /, '');
    throw new CommanderError(2, code, `${description}\nSee \`${getCommandPath(this)} --help\`.`);
  }
}

const getCommandPath = (command: Command): string =>
  command.parent ? `${getCommandPath(command.parent)} ${command.name()}` : command.name();

/** Appends `examples` to the help of `command`. Each is a command line without the leading `tgmirror`. */
export function withExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', ['\nExamples:', ...examples.map((line) => `  tgmirror ${line}`)].join('\n'));
}

/** Adds a command that only groups subcommands, such as `messages`. */
export function addCommandGroup(program: Command, name: string, summary: string): Command {
  return program.command(name).description(summary).helpCommand(false);
}

/** Returns an option parser that accepts integers from `min` to `max`, inclusive. */
export const createIntegerParser =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
