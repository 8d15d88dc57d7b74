import type { InlineKeyboardMarkup, MessageEntity } from '@grammyjs/types';
import { detectMediaType } from '../core/media-file.ts';
import type { FakeChat } from './chat.ts';
import type { MediaKind, PostInput } from './content.ts';
import type { FileInput, FileStore } from './files.ts';
import type { Params } from './params.ts';
import { createBadRequest } from './responses.ts';

const MB = 2 ** 20;

/** The text of a send or an edit. `parse_mode` is not applied: markup stays in the text. */
export function parseText(params: Params): PostInput {
  const text = params.getString('text') ?? '';
  if (!text.trim()) throw createBadRequest('message text is empty');
  if (text.length > 4096) throw createBadRequest('message is too long');
  return { text, entities: params.getJson<MessageEntity[]>('entities') };
}

/** The caption of a send or an edit. */
export function parseCaption(params: Params): PostInput {
  const text = params.getString('caption') ?? '';
  if (text.length > 1024) throw createBadRequest('message caption is too long');
  return { text, entities: params.getJson<MessageEntity[]>('caption_entities') };
}

/** The file in `field`, uploaded or named by its id, with its caption. */
export function parseMedia(params: Params, kind: MediaKind, field: string, files: FileStore): PostInput {
  const file: FileInput | undefined = params.getUpload(field) ?? files.find(params.getString(field) ?? '');
  if (!file) throw createBadRequest('wrong file identifier/HTTP URL specified');
  if (file.bytes.length > (kind === 'photo' ? 10 : 50) * MB) throw createBadRequest('file is too big');
  if (kind === 'photo') checkPhoto(file.bytes);
  return { ...parseCaption(params), [kind]: file, has_media_spoiler: params.getBoolean('has_spoiler') || undefined };
}

/** The inline keyboard. An edit without one removes the buttons. */
export function parseReplyMarkup(params: Params): { reply_markup: InlineKeyboardMarkup | undefined } {
  const markup = params.getJson<Partial<InlineKeyboardMarkup>>('reply_markup');
  const buttons = markup?.inline_keyboard?.flat() ?? [];
  for (const button of buttons) {
    const size = 'callback_data' in button ? Buffer.byteLength(button.callback_data) : 1;
    if (size < 1 || size > 64) throw createBadRequest('BUTTON_DATA_INVALID');
  }
  return { reply_markup: buttons.length > 0 ? { inline_keyboard: markup?.inline_keyboard ?? [] } : undefined };
}

/** Parses the options common to all send methods: the reply target, buttons and content protection. */
export function parseSendOptions(params: Params, chat: FakeChat): PostInput {
  const reply = params.createNested(params.getJson('reply_parameters'));
  const parentId = reply.getInteger('message_id') ?? params.getInteger('reply_to_message_id');
  const replyTo = parentId === undefined ? undefined : chat.find(parentId);
  if (parentId !== undefined && !replyTo && !reply.getBoolean('allow_sending_without_reply')) {
    throw createBadRequest('message to be replied not found');
  }
  const quote = reply.getString('quote');
  if (quote && !(replyTo?.text ?? replyTo?.caption)?.includes(quote)) throw createBadRequest('QUOTE_TEXT_INVALID');
  return {
    replyTo,
    ...parseReplyMarkup(params),
    has_protected_content: params.getBoolean('protect_content') || undefined,
  };
}

/** The `message_ids` of a batch method. */
export function parseMessageIds(params: Params): number[] {
  const ids = params.getJson('message_ids');
  if (!Array.isArray(ids) || ids.length < 1 || ids.length > 100)
    throw createBadRequest('1 to 100 message ids are needed');
  return ids.map(Number);
}

function checkPhoto(bytes: Buffer): void {
  const { width, height } = detectMediaType(bytes);
  if (!width || !height) throw createBadRequest('IMAGE_PROCESS_FAILED');
  const ratio = Math.max(width / height, height / width);
  if (width + height > 10_000 || ratio > 20) throw createBadRequest('PHOTO_INVALID_DIMENSIONS');
}
