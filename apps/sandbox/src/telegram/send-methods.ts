import type { Message } from '@grammyjs/types';
import type { FakeChat } from './chat.ts';
import type { ChatStore } from './chats.ts';
import { MEDIA_KINDS, type MediaKind, type PostInput } from './content.ts';
import type { FileStore } from './files.ts';
import { parseCaption, parseMedia, parseMessageIds, parseSendOptions, parseText } from './outbound-input.ts';
import type { Params } from './params.ts';
import { createBadRequest } from './responses.ts';

/** Bot API methods by name. Each returns its `result`. */
export type Methods = Record<string, (params: Params) => unknown>;

const CONTENT_FIELDS = new Set<string>([
  ...MEDIA_KINDS,
  ...[
    'text',
    'entities',
    'caption',
    'caption_entities',
    'has_media_spoiler',
    'poll',
    'location',
    'sticker',
    'rich_message',
  ],
]);

/** The methods that add messages to a chat. */
export function createSendMethods(chats: ChatStore, files: FileStore): Methods {
  const sendContent = (params: Params, content: PostInput): Message => {
    const chat = chats.requireWritable(params);
    return chat.addFromBot({ ...content, ...parseSendOptions(params, chat) });
  };
  const createFileMethod = (kind: MediaKind) => (params: Params) =>
    sendContent(params, parseMedia(params, kind, kind, files));

  const forwardOrCopy = (params: Params, action: 'forward' | 'copy'): Message => {
    const { message } = chats.requireMessage(params, action, 'from_chat_id');
    const chat = chats.requireWritable(params);
    const caption = params.getString('caption') === undefined ? {} : parseCaption(params);
    return duplicateMessage(
      message,
      chat,
      action,
      action === 'copy' ? { ...caption, ...parseSendOptions(params, chat) } : {},
    );
  };
  const forwardOrCopyBatch = (params: Params, action: 'forward' | 'copy'): object[] => {
    const [source, chat, ids] = [
      chats.requireJoinedChat(params, 'from_chat_id'),
      chats.requireWritable(params),
      parseMessageIds(params),
    ];
    if (ids.some((id, index) => id <= (ids[index - 1] ?? 0)))
      throw createBadRequest('message ids must be strictly increasing');
    const albums = new Map<string, PostInput>();
    return ids
      .flatMap((id) => source.find(id) ?? [])
      .map((message) => {
        const mediaGroupId = message.media_group_id;
        if (mediaGroupId && !albums.has(mediaGroupId)) albums.set(mediaGroupId, chat.createAlbum());
        return { message_id: duplicateMessage(message, chat, action, albums.get(mediaGroupId ?? '') ?? {}).message_id };
      });
  };

  return {
    sendMessage: (params) => sendContent(params, parseText(params)),
    sendPhoto: createFileMethod('photo'),
    sendDocument: createFileMethod('document'),
    sendVideo: createFileMethod('video'),
    sendAnimation: createFileMethod('animation'),
    sendMediaGroup(params) {
      const album = chats.requireWritable(params).createAlbum();
      return parseAlbumItems(params, files).map((part) => sendContent(params, { ...part, ...album }));
    },
    forwardMessage: (params) => forwardOrCopy(params, 'forward'),
    copyMessage: (params) => ({ message_id: forwardOrCopy(params, 'copy').message_id }),
    forwardMessages: (params) => forwardOrCopyBatch(params, 'forward'),
    copyMessages: (params) => forwardOrCopyBatch(params, 'copy'),
  };
}

/** The content of an InputMedia object. */
export function parseInputMedia(item: Params, files: FileStore): PostInput {
  const kind = MEDIA_KINDS.find((candidate) => candidate === item.getString('type'));
  if (!kind) throw createBadRequest("can't parse InputMedia: type is unsupported");
  return parseMedia(item, kind, 'media', files);
}

function parseAlbumItems(params: Params, files: FileStore): PostInput[] {
  const items = params.getJson('media');
  if (!Array.isArray(items) || items.length < 2 || items.length > 10)
    throw createBadRequest('an album needs 2 to 10 items');
  const parts = items.map((item) => parseInputMedia(params.createNested(item), files));
  if (parts.some((part) => part.document) && !parts.every((part) => part.document)) {
    throw createBadRequest("document can't be mixed with other media types");
  }
  return parts;
}

function duplicateMessage(
  message: Message,
  destination: FakeChat,
  action: 'forward' | 'copy',
  input: PostInput,
): Message {
  const content = Object.entries(message).filter(([field]) => CONTENT_FIELDS.has(field));
  if (content.length === 0 || (action === 'forward' && message.has_protected_content)) {
    throw createBadRequest(`the message can't be ${action === 'copy' ? 'copied' : 'forwarded'}`);
  }
  const { chat, message_id, date, from } = message;
  const origin =
    chat.type === 'channel' ? { type: 'channel', chat, message_id, date } : { type: 'user', sender_user: from, date };
  const forward_origin = action === 'forward' ? (message.forward_origin ?? origin) : undefined;
  return destination.addFromBot({ ...input, forward_origin }, Object.fromEntries(content));
}
