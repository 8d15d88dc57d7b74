import { getErrorCode, getErrorMessage, toPrintableLine } from '@tgmirror/base';
import type { Command } from 'commander';
import { getGlobalOptions } from './command-context.ts';

/** Control and bidirectional characters that JSON leaves unescaped but a terminal interprets. */
const UNSAFE_JSON_CHARACTERS = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

let hasPrinted = false;

/** Writes the command's single result to standard output: `value` with --json, otherwise `text`. */
export function printResult(command: Command, value: unknown, text: string | (() => string)): void {
  hasPrinted = true;
  if (getGlobalOptions(command).json) process.stdout.write(`${toTerminalSafeJson(value)}\n`);
  else process.stdout.write(sanitizeOutput(typeof text === 'string' ? text : text()));
}

export const hasPrintedResult = (): boolean => hasPrinted;

/** Writes `text` to standard error, so that it never mixes with the result. */
export function printNotice(text: string): void {
  process.stderr.write(sanitizeOutput(text));
}

/** Ignores EPIPE on standard output (a reader such as `head` exited). Any other write error there sets exit code 1. */
export function handleOutputErrors(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error) => {
    if (getErrorCode(error) === 'EPIPE') return;
    printNotice(`Cannot write to standard output: ${getErrorMessage(error)}`);
    process.exitCode = 1;
  });
}

export async function flushOutput(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
}

const sanitizeOutput = (text: string): string => text && `${text.split('\n').map(toPrintableLine).join('\n')}\n`;

function toTerminalSafeJson(value: unknown): string {
  const json = JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0);
  return json.replace(
    UNSAFE_JSON_CHARACTERS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
