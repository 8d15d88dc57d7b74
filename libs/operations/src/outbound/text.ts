import { UserError } from '@tgmirror/base';

const MAX_LENGTHS = { text: 4096, caption: 1024, quote: 1024, answer: 200 };

export function checkTextLength(kind: keyof typeof MAX_LENGTHS, text: string | undefined, parseMode?: string): void {
  if (kind === 'text' && !text) throw new UserError('invalid', 'text: a message without a file needs some text');
  const length = [...(text ?? '')].length;
  if (!parseMode && length > MAX_LENGTHS[kind]) {
    throw new UserError('too_large', `The ${kind} has ${length} characters, and Telegram allows ${MAX_LENGTHS[kind]}.`);
  }
}
