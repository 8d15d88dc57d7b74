import { parseBoundedJson, parseOrThrow } from '@tgmirror/base';
import { Argument, type Command, Option } from 'commander';
import * as z from 'zod';

/**
 * The command-line syntax of an input field, optionally with its help text: `<ref>` and `[text]` are arguments,
 * `--album <files...>` is an option, and null omits the field.
 */
export type FieldSyntax = string | readonly [syntax: string, description: string] | null;

export type CommandInput = Record<string, unknown>;

/** Maps an operation's input fields to arguments and options. By default, the field `from_id` becomes `--from-id`. */
export class OperationFields {
  readonly #command: Command;
  readonly #schema: z.ZodObject;
  readonly #parameters = new Map<string, Argument | Option>();

  constructor(command: Command, schema: z.ZodObject, overrides: Record<string, FieldSyntax | undefined> = {}) {
    this.#command = command;
    this.#schema = schema;
    for (const name of new Set([...Object.keys(overrides), ...Object.keys(schema.shape)])) {
      const field: z.ZodType = schema.shape[name];
      const override = overrides[name];
      if (override === null) continue;
      const [syntax = getOptionSyntax(name, field), description = getHelpText(field)] = [override].flat();
      const parameter = syntax.startsWith('-') ? new Option(syntax, description) : new Argument(syntax, description);
      if (parameter instanceof Option) command.addOption(parameter);
      else command.addArgument(parameter);
      this.#parameters.set(name, parameter);
    }
  }

  /** Returns the values on the parsed command line, keyed by field name. */
  getInput(): CommandInput {
    const { processedArgs, registeredArguments } = this.#command;
    const entries = [...this.#parameters].map(([name, parameter]) => [
      name,
      parameter instanceof Option
        ? this.#command.getOptionValue(parameter.attributeName())
        : processedArgs[registeredArguments.indexOf(parameter)],
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Validates `input` and applies defaults. Errors name each field by its command-line option or argument. */
  parseInput(input: CommandInput): CommandInput {
    const formatPath = ([name]: PropertyKey[]): string => {
      const parameter = this.#parameters.get(String(name));
      return parameter instanceof Option ? String(parameter.long) : parameter ? `<${parameter.name()}>` : '';
    };
    return parseOrThrow(this.#schema, input, { formatPath });
  }
}

/** Returns `input` with the JSON text of the option `--<name>` parsed, if it is given. */
export function parseJsonOption(input: CommandInput, name: string): CommandInput {
  const text = input[name];
  return text === undefined ? input : { ...input, [name]: parseBoundedJson(Buffer.from(String(text)), `--${name}`) };
}

function getOptionSyntax(name: string, field: z.ZodType): string {
  const longName = name.replaceAll('_', '-');
  const isFlag = field instanceof z.ZodDefault && typeof field.def.defaultValue === 'boolean';
  if (isFlag) return field.def.defaultValue ? `--no-${longName}` : `--${longName}`;
  return `--${longName} <${name.split('_').at(-1)}>`;
}

function getHelpText(field: z.ZodType): string {
  const innerSchema = field instanceof z.ZodOptional || field instanceof z.ZodDefault ? field.unwrap() : field;
  const description = field.description ?? z.globalRegistry.get(innerSchema)?.description ?? '';
  const defaultValue = field instanceof z.ZodDefault ? field.def.defaultValue : undefined;
  return defaultValue === undefined || typeof defaultValue === 'boolean'
    ? description
    : `${description} (default: ${defaultValue})`;
}
