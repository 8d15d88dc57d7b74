import { getAttachment, hasRedundantText, type Message, type MessageEntity } from '@tgmirror/telegram';
import type { MessageFile } from './media.ts';

type RichNode = Record<string, unknown>;

const INLINE_FIELDS = new Set(['text', 'summary', 'credit', 'expression', 'alternative_text']);

/** The readable text of `message`, for lists and search. */
export function extractMessageText(message: Message): string | undefined {
  const { text, caption, rich_message, poll, checklist, venue } = message;
  if (text || caption) return text || caption;
  if (rich_message) return extractLines(rich_message).join('\n');
  if (poll) return [poll.question, ...extractLines(poll.options)].join('\n');
  if (checklist) return [checklist.title, ...extractLines(checklist.tasks)].join('\n');
  return venue && `${venue.title}\n${venue.address}`;
}

export const getMessageEntities = (message: Message): MessageEntity[] =>
  message.entities ?? message.caption_entities ?? [];

export const extractEntityText = (message: Message, { offset, length }: MessageEntity): string =>
  (message.text ?? message.caption ?? '').slice(offset, offset + length);

export const getSenderId = (message: Message): number | undefined => (message.sender_chat ?? message.from)?.id;

/** The URLs behind the linked words and the buttons of `message`. */
export function extractHiddenUrls(message: Message): string[] {
  const nodes: { type?: unknown; url?: unknown }[] = [
    ...getMessageEntities(message),
    ...listRichNodes(message.rich_message),
    ...listRichNodes(message.reply_markup),
  ];
  return nodes.map((node) => node.url).filter((url) => typeof url === 'string');
}

/** Without `#` and `@chat`, in lower case. */
export const normalizeHashtag = (tag: string): string =>
  tag
    .normalize()
    .replace(/^#|@.*/g, '')
    .toLowerCase();

export function extractMessageHashtags(message: Message): string[] {
  const tags: string[] = [];
  for (const entity of getMessageEntities(message)) {
    if (entity.type === 'hashtag') tags.push(extractEntityText(message, entity));
  }
  for (const node of listRichNodes(message.rich_message)) {
    if (node.type === 'hashtag') tags.push(extractInlineText(node));
  }
  return tags.length > 0 ? [...new Set(tags.map(normalizeHashtag))] : tags;
}

/** The attachment of a message, or those of a rich message's blocks, which name them with the same fields. */
export function extractMessageFiles(message: Message): MessageFile[] {
  const containers = [message, ...(listRichNodes(message.rich_message) as unknown as Message[])];
  return containers.map(getAttachment).filter((attachment) => attachment !== undefined);
}

function listRichNodes(value: unknown): RichNode[] {
  if (typeof value !== 'object' || value === null) return [];
  const descendants = Object.values(value).flatMap(listRichNodes);
  return Array.isArray(value) ? descendants : [value as RichNode, ...descendants];
}

/** A line for each run of text in a tree of blocks, whatever the blocks' types. */
function extractLines(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const fields = Object.entries(value).filter(([field]) => field !== 'text' || !hasRedundantText(value));
  return fields.flatMap(([field, child]) =>
    INLINE_FIELDS.has(field) ? extractInlineText(child) : extractLines(child),
  );
}

function extractInlineText(value: unknown): string {
  if (typeof value === 'string') return value;
  return (Array.isArray(value) ? value.map(extractInlineText) : extractLines(value)).join('');
}
