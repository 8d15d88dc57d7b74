import type { Chat, Message, MessageEntity, Update } from '@grammyjs/types';
import { distance } from 'fastest-levenshtein';

/*
 * Telegram adds update kinds and fields in most releases, so an unknown key is valid. It is misspelt only if it nearly
 * equals a key that affects mirroring, and the object lacks that key.
 */

export interface KeyIssue {
  path: PropertyKey[];
  message: string;
}

type Json = Record<string, unknown>;

const MESSAGE_KINDS = ['message', 'edited_message', 'channel_post', 'edited_channel_post'] satisfies (keyof Update)[];

const MESSAGE_KEYS = [
  ...(['message_id', 'date', 'edit_date', 'chat', 'from', 'sender_chat', 'author_signature'] as const),
  ...(['text', 'entities', 'caption', 'caption_entities', 'link_preview_options', 'reply_markup'] as const),
  ...(['media_group_id', 'photo', 'video', 'video_note', 'animation', 'audio', 'voice', 'document'] as const),
  ...(['sticker', 'poll', 'checklist', 'location', 'venue', 'contact', 'dice', 'story', 'paid_media'] as const),
  ...(['forward_origin', 'is_automatic_forward', 'reply_to_message', 'external_reply', 'quote'] as const),
  ...(['has_protected_content', 'has_media_spoiler', 'message_thread_id', 'is_topic_message'] as const),
] satisfies (keyof Message)[];

const CHAT_KEYS = ['id', 'type', 'title', 'username'] satisfies (keyof Chat)[];
const ENTITY_KEYS = ['type', 'offset', 'length', 'url'] satisfies (keyof MessageEntity.TextLinkMessageEntity)[];

/** Message fields two edits apart can both be real (`voice`, `invoice`). The update kinds are further apart. */
const MAX_FIELD_DISTANCE = 1;
const MAX_KIND_DISTANCE = 2;

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const normalizeKey = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');
const sortCharacters = (key: string): string => [...key].sort().join('');

/** Also reports any of `jobOptionKeys`, which would otherwise be ignored inside `update`. */
export function findUpdateKeyIssues(update: Json, jobOptionKeys: readonly string[]): KeyIssue[] {
  const misplacedKeys = Object.keys(update).filter((key) => jobOptionKeys.some((name) => isSimilarKey(key, name, 0)));
  return [
    ...findMisspeltKeys(update, ['update_id', ...MESSAGE_KINDS], ['update'], MAX_KIND_DISTANCE),
    ...misplacedKeys.map((key) => ({
      path: ['update', key],
      message: 'is an option of the job; set it beside "update"',
    })),
    ...MESSAGE_KINDS.flatMap((kind) => findMessageKeyIssues(update[kind], ['update', kind])),
  ];
}

export function findMessageKeyIssues(message: unknown, path: PropertyKey[]): KeyIssue[] {
  if (!isObject(message)) return [];
  const entityIssues = ['entities', 'caption_entities'].flatMap((key) => {
    const entities = Array.isArray(message[key]) ? message[key] : [];
    return entities.flatMap((entity, index) => findMisspeltKeys(entity, ENTITY_KEYS, [...path, key, index]));
  });
  return [
    ...findMisspeltKeys(message, MESSAGE_KEYS, path),
    ...findMisspeltKeys(message.chat, CHAT_KEYS, [...path, 'chat']),
    ...entityIssues,
  ];
}

/** Ignores null values, which is how bot libraries serialize omitted fields. */
function findMisspeltKeys(
  value: unknown,
  knownKeys: readonly string[],
  path: PropertyKey[],
  maxDistance = MAX_FIELD_DISTANCE,
): KeyIssue[] {
  if (!isObject(value)) return [];
  return Object.keys(value).flatMap((key) => {
    if (value[key] == null || knownKeys.includes(key)) return [];
    const expectedKey = knownKeys.find((known) => value[known] == null && isSimilarKey(key, known, maxDistance));
    return expectedKey ? [{ path: [...path, key], message: `unknown key; did you mean ${expectedKey}?` }] : [];
  });
}

/** Ignores letter case and separators. Two swapped letters count as one edit. */
function isSimilarKey(key: string, knownKey: string, maxDistance: number): boolean {
  if (key.length > 2 * knownKey.length) return false;
  const [actual, expected] = [normalizeKey(key), normalizeKey(knownKey)];
  const editCount = distance(actual, expected);
  const isSwap = editCount === 2 && sortCharacters(actual) === sortCharacters(expected);
  return (isSwap ? 1 : editCount) <= maxDistance;
}
