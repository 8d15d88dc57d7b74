/** A chat id, or a lower-case username without `@`. */
export type ChatSelector = number | string;

const ID_PATTERN = /^-?\d+$/;
const USERNAME_PATTERN = /^[a-z][a-z0-9_]{1,31}$/;
const LINK_PATTERN = /^(?:https?:\/\/)?(?:www\.)?(?:t\.me|telegram\.me|telegram\.dog)\/(?:s\/)?([^?#]*)/;
const TOPIC_PATH_PATTERN = /^(?:c\/\d+|[^/]{2,})\/(\d+)(?:\/|$)/;
const TOPIC_QUERY_PATTERN = /[?&](?:thread|topic)=(\d+)/;
const INVITE_PATTERN = /^(?:\+|joinchat\/)/;

/** A `t.me/c/` link contains a channel's id minus this offset, without its sign. */
const CHANNEL_OFFSET = 1_000_000_000_000;

/** The chat named by an id, a username with or without `@`, or a t.me link to the chat or to one of its posts. */
export function parseChatSelector(text: string | number): ChatSelector | undefined {
  const input = String(text).trim().toLowerCase();
  if (ID_PATTERN.test(input)) return validateChatId(Number(input));
  const path = LINK_PATTERN.exec(input)?.[1];
  if (path === undefined) return validateUsername(input.replace(/^@/, ''));
  if (INVITE_PATTERN.test(path)) return undefined;
  const [first = '', second = ''] = path.split('/');
  if (first !== 'c') return validateUsername(first);
  return /^[1-9]\d*$/.test(second) ? validateChatId(-CHANNEL_OFFSET - Number(second)) : undefined;
}

/**
 * The topic id in a t.me link to a forum topic or to one of its messages. A link to a channel's post has the same form
 * as a link to a topic, so the result applies only if the chat is a forum.
 */
export function parseLinkedTopicId(text: string | number): number | undefined {
  const input = String(text).trim().toLowerCase();
  const path = LINK_PATTERN.exec(input)?.[1];
  if (path === undefined) return undefined;
  const topicId = TOPIC_QUERY_PATTERN.exec(input)?.[1] ?? TOPIC_PATH_PATTERN.exec(path)?.[1];
  return Number(topicId) || undefined;
}

/** The error message for `text` that `parseChatSelector` rejects. It never quotes `text`: an invite link is a secret. */
export function getChatSelectorAdvice(text: string | number): string {
  const path = LINK_PATTERN.exec(String(text).trim().toLowerCase())?.[1] ?? '';
  return INVITE_PATTERN.test(path)
    ? 'an invite link does not name a chat; use the chat id, which `tgmirror chats list` shows'
    : 'use "@username", a chat id such as -1001234567890, or a t.me link';
}

function validateChatId(id: number): number | undefined {
  return Number.isSafeInteger(id) && id !== 0 ? id : undefined;
}

function validateUsername(name: string): string | undefined {
  return USERNAME_PATTERN.test(name) ? name : undefined;
}
