import { UserError } from '@tgmirror/base';
import { type ChatSelector, getChatSelectorAdvice, parseChatSelector } from '@tgmirror/config';

/** A parsed user-supplied reference to one message. */
export interface MessageRef {
  chat: ChatSelector;
  messageId: number;
}

const MAX_REF_LENGTH = 512;
const MAX_MESSAGE_ID = 2 ** 31 - 1;

/** A channel's chat id is this offset minus the id in its `t.me/c/` link. */
const CHANNEL_ID_OFFSET = -1_000_000_000_000;

/** Matches the chat, an optional forum topic id (ignored), the message id, and an optional query or fragment. */
const REF_PATTERN = /^(?<chat>(?:[^?#]*?\.[a-z]+\/(?:[cs]\/)?)?[^/?#]+)(?:\/\d+)?\/(?<id>\d+)\/?(?<query>[?#].*)?$/i;

/** Parses a chat id, an @username or a t.me link into a chat id or a lower-case username. */
export function parseChat(text: string | number): ChatSelector {
  const chat = parseChatSelector(text);
  if (chat === undefined) throw new UserError('invalid', `Invalid chat: ${getChatSelectorAdvice(text)}.`);
  return chat;
}

/** Parses `-1001234567890/42`, `@my_channel/42`, or a t.me link to a message. */
export function parseRef(text: string): MessageRef {
  const parts = text.length <= MAX_REF_LENGTH ? REF_PATTERN.exec(text.trim())?.groups : undefined;
  const chat = parseChatSelector(parts?.chat ?? '');
  const messageId = Number(parts?.id);
  if (chat === undefined || !(messageId >= 1 && messageId <= MAX_MESSAGE_ID)) {
    throw new UserError(
      'invalid',
      'Invalid message reference. Use -1001234567890/42, @my_channel/42, or a link such as https://t.me/my_channel/42.',
    );
  }
  if (/[?&]comment=/i.test(parts?.query ?? '')) {
    throw new UserError(
      'invalid',
      "The link refers to a comment, which is a message in the channel's discussion group. Copy its link from the group.",
    );
  }
  return { chat, messageId };
}

/**
 * Returns the message's t.me link, which only members can open if the chat has no username. Returns undefined for
 * private chats and basic groups.
 */
export function formatMessageLink(
  chat: { id: number; username?: string | null },
  messageId: number,
): string | undefined {
  if (chat.id >= CHANNEL_ID_OFFSET) return undefined;
  return `https://t.me/${chat.username ?? `c/${CHANNEL_ID_OFFSET - chat.id}`}/${messageId}`;
}
