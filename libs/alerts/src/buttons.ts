import type { Source } from '@tgmirror/store';
import { formatRef } from '@tgmirror/telegram';
import type { OutgoingMessage } from './alerts-chat.ts';
import { joinWithinMessageLimit } from './format.ts';

/** A button's `callback_data` is `ACTION:ARGUMENT`. Sent messages keep it, so these names cannot change. */
const BUTTON_ACTIONS = ['retract', 'retry', 'replace', 'confirm', 'keep', 'confirm-all', 'keep-all', 'recent'] as const;

export type ButtonAction = (typeof BUTTON_ACTIONS)[number];

export interface Button {
  text: string;
  callback_data: string;
}

export const createButton = (text: string, action: ButtonAction, argument: string): Button => ({
  text,
  callback_data: `${action}:${argument}`,
});

export const createPostButton = (text: string, action: ButtonAction, { chatId, messageId }: Source): Button =>
  createButton(text, action, formatRef(chatId, messageId));

/** Undefined for the button of another program that shares the bot. */
export function parseButtonData(data: string): { action: ButtonAction; argument: string } | undefined {
  const action = BUTTON_ACTIONS.find((name) => data.startsWith(`${name}:`));
  return action && { action, argument: data.slice(action.length + 1) };
}

export function createMessage(paragraphs: string[], keyboard: Button[][]): OutgoingMessage {
  const text = joinWithinMessageLimit(paragraphs);
  return keyboard.length > 0 ? { text, reply_markup: { inline_keyboard: keyboard } } : { text };
}
