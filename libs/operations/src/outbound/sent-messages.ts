import { getErrorMessage } from '@tgmirror/base';
import { parseUpdate } from '@tgmirror/ingest';
import { formatMessageLink, formatRef, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { SendResult } from '../contracts/outbound.ts';

/**
 * Projects and mirrors `messages` from Telegram's response, because a bot receives no updates for its own messages.
 * Never throws: the messages are already sent, and an error would prompt the caller to send them again.
 */
export async function recordSentMessages(context: OperationContext, messages: Message[]): Promise<SendResult> {
  const [first] = messages;
  const sent = {
    ref: first ? formatRef(first.chat.id, first.message_id) : '',
    message_ids: messages.map((message) => message.message_id),
    link: (first && formatMessageLink(first.chat, first.message_id)) ?? null,
  };
  try {
    const { botId } = context.getTelegramClient();
    const updates = messages.map((message) => parseUpdate(message));
    const { parked } = await context.ingester.accept(updates, { botId, source: 'outbound', mirror: { via: 'feed' } });
    return {
      ...sent,
      warning: parked > 0 ? warnNotRecorded(context, sent.ref, 'it could not be projected, and is parked') : null,
    };
  } catch (error) {
    return { ...sent, warning: warnNotRecorded(context, sent.ref, getErrorMessage(error)) };
  }
}

export function warnNotRecorded({ log }: OperationContext, ref: string, cause: string): string {
  const warning = `${ref} is in Telegram, but is neither stored nor mirrored: ${cause}`;
  log.warn(warning);
  return warning;
}
