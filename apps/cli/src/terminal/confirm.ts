import { UserError } from '@tgmirror/base';
import { Prompter } from './prompter.ts';

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Throws unless the user answers yes. Without a terminal, it throws a usage error that carries `details`. */
export async function requireConfirmation(question: string, details?: Record<string, unknown>): Promise<void> {
  if (!isInteractive())
    throw new UserError('invalid', `${question} Confirmation requires a terminal: add --yes.`, details);
  const declinedError = new UserError('refused', 'Not confirmed. Nothing was changed.');
  using prompter = new Prompter(declinedError);
  if (!(await prompter.confirm(question, false))) throw declinedError;
}
