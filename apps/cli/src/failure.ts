import { getErrorMessage, redactSecrets, UserError } from '@tgmirror/base';
import { type Command, CommanderError } from 'commander';
import { FileError } from './files.ts';
import { hasPrintedResult, printNotice, printResult } from './output.ts';

interface Failure {
  code: string;
  message: string;
  details?: Record<string, unknown>;
  exitCode: number;
}

/** Prints `error` to standard error (with --json, also in the HTTP API's error format) and returns the exit code. */
export function reportFailure(program: Command, error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const { code, message, details, exitCode } = toFailure(error);
  printNotice(`error: ${message}`);
  if (code === 'internal' && error instanceof Error) printNotice(redactSecrets(error.stack ?? ''));
  if (!hasPrintedResult()) printResult(program, { error: { code, message }, ...details }, '');
  return exitCode;
}

function toFailure(error: unknown): Failure {
  if (error instanceof CommanderError) {
    const message = error.code === 'commander.help' ? 'A command is required.' : redactSecrets(error.message);
    return { code: 'invalid', message, exitCode: 2 };
  }
  if (error instanceof UserError) {
    const { code, message, details } = error;
    return { code, message, details, exitCode: code === 'invalid' && !(error instanceof FileError) ? 2 : 1 };
  }
  return { code: 'internal', message: `tgmirror failed unexpectedly: ${getErrorMessage(error)}`, exitCode: 1 };
}
