import type { Message } from '@tgmirror/telegram';

/** An allowlist, because Telegram keeps adding types of service message. */
const CONTENT_FIELDS: readonly (keyof Message)[] = [
  'text',
  'caption',
  'photo',
  'rich_message',
  'video',
  'animation',
  'video_note',
  'document',
  'audio',
  'voice',
  'sticker',
  'story',
  'poll',
  'checklist',
  'venue',
  'location',
  'contact',
  'dice',
  'widget',
];

/** Returns the reason why `message` is never mirrored, regardless of the routes. It is stored in `Post.barred`. */
export function getIneligibilityReason(message: Message): string | undefined {
  if (message.message_id === 0 || message.ephemeral_message_id !== undefined) return 'it is an ephemeral message';
  if (message.business_connection_id) return 'it is a business message';
  if (message.guest_query_id) return 'it is a guest message';
  if (message.is_automatic_forward) return "it is the discussion group's copy of a channel post";
  if (message.paid_media || message.is_paid_post) return 'it is paid content';
  if (CONTENT_FIELDS.some((field) => message[field] !== undefined)) return undefined;
  return 'it is a service message, or of a kind that is not mirrored';
}
