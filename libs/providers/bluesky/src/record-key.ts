import { hash } from 'node:crypto';
import type { Draft } from '@tgmirror/provider-sdk';

const ALPHABET = '234567abcdefghijklmnopqrstuvwxyz';
const PARTS_PER_MESSAGE = 64;
const MESSAGES_PER_SECOND = 1_000_000 / PARTS_PER_MESSAGE;
const CLOCK_ID_COUNT = 1024;

/**
 * The TID under which a part is posted: its second comes from Telegram's date, its microsecond from the message id
 * and the part, and its clock id from the chat. Any change to this formula would post old messages a second time.
 */
export function computeRecordKey({ chatId, messageId, date, part }: Draft['slot']): string {
  const micros = date * 1_000_000 + (messageId % MESSAGES_PER_SECOND) * PARTS_PER_MESSAGE + (part % PARTS_PER_MESSAGE);
  const chatClock = hash('sha256', String(chatId), 'buffer').readUInt16BE();
  const clockId = (chatClock + Math.floor(part / PARTS_PER_MESSAGE)) % CLOCK_ID_COUNT;
  // The clock id is exactly two digits, and the rest fits a double's 53 bits.
  return encodeBase32(micros, 11) + encodeBase32(clockId, 2);
}

function encodeBase32(value: number, digits: number): string {
  let text = '';
  for (let rest = value; text.length < digits; rest = Math.floor(rest / 32)) text = ALPHABET.charAt(rest % 32) + text;
  return text;
}
