import type { Message } from '@grammyjs/types';
import type { FakeChat } from './chat.ts';
import type { ChatStore } from './chats.ts';
import { hasMedia, MEDIA_KINDS, type PostInput } from './content.ts';
import type { FileStore } from './files.ts';
import { parseCaption, parseMessageIds, parseReplyMarkup, parseText } from './outbound-input.ts';
import type { Params } from './params.ts';
import { createBadRequest } from './responses.ts';
import { type Methods, parseInputMedia } from './send-methods.ts';

const DELETE_WINDOW_SECONDS = 48 * 3600;

/** The methods that edit a message. */
export function createEditMethods(chats: ChatStore, files: FileStore): Methods {
  const editMessage = (params: Params, getChanges: (message: Message) => PostInput): Message => {
    const { chat, message } = chats.requireMessage(params, 'edit');
    const canEdit = chat.isFromBot(message) || (chat.type === 'channel' && chat.membership === 'administrator');
    if (!canEdit || message.forward_origin) throw createBadRequest("message can't be edited");
    const changes = { ...getChanges(message), ...parseReplyMarkup(params) };
    if (isUnmodified(message, changes)) throw createBadRequest('message is not modified');
    return chat.applyEdit(message, changes);
  };

  return {
    editMessageText: (params) =>
      editMessage(params, (message) => {
        if (message.text === undefined) throw createBadRequest('there is no text in the message to edit');
        return parseText(params);
      }),
    editMessageCaption: (params) =>
      editMessage(params, (message) => {
        if (!hasMedia(message)) throw createBadRequest('there is no caption in the message to edit');
        return parseCaption(params);
      }),
    editMessageMedia: (params) =>
      editMessage(params, () => parseInputMedia(params.createNested(params.getJson('media')), files)),
    editMessageReplyMarkup: (params) => editMessage(params, () => ({})),
  };
}

/** The methods that delete messages. A batch skips what it cannot delete. */
export function createDeleteMethods(chats: ChatStore, getUnixTime: () => number): Methods {
  const isDeletable = (message: Message): boolean => getUnixTime() - message.date < DELETE_WINDOW_SECONDS;
  return {
    deleteMessage(params) {
      const { chat, message } = chats.requireMessage(params, 'delete');
      if (!isDeletable(message)) throw createBadRequest("message can't be deleted");
      chat.delete(message.message_id);
      return true;
    },
    deleteMessages(params) {
      const chat = chats.requireWritable(params);
      const messages = parseMessageIds(params).flatMap((id) => chat.find(id) ?? []);
      for (const message of messages.filter(isDeletable)) chat.delete(message.message_id);
      return true;
    },
  };
}

/** The methods that react to a message or pin it. */
export function createPinAndReactionMethods(chats: ChatStore): Methods {
  return {
    setMessageReaction(params) {
      const { chat, message } = requireReactionTarget(chats, params);
      const [reaction, ...extraReactions] = params.getJson<{ type: string; emoji?: string }[]>('reaction') ?? [];
      if (extraReactions.length > 0) throw createBadRequest('REACTIONS_TOO_MANY');
      const isValid = reaction?.type === 'custom_emoji' || /^\p{Extended_Pictographic}/u.test(reaction?.emoji ?? '');
      // The server's response with reactions off is undocumented. This assumes the worse case: that it rejects removals too.
      if (!chat.hasReactions || (reaction && !isValid)) throw createBadRequest('REACTION_INVALID');
      if (reaction) chat.reactions.set(message.message_id, reaction);
      else if (!chat.reactions.delete(message.message_id)) throw createBadRequest('REACTION_EMPTY');
      return true;
    },
    pinChatMessage(params) {
      const { chat, message } = chats.requireMessage(params, 'pin');
      chat.pinned.add(message.message_id);
      return true;
    },
    unpinChatMessage(params) {
      const { pinned } = chats.requireWritable(params);
      if (!pinned.delete(params.getInteger('message_id') ?? [...pinned].at(-1) ?? 0))
        throw createBadRequest('message to unpin not found');
      return true;
    },
  };
}

/**
 * The Bot API server first looks the message up, possibly in its cache, and reports a failure as "not found". It does
 * so for every message of a public chat that the bot has left. Only then does it send the request to Telegram.
 */
function requireReactionTarget(chats: ChatStore, params: Params): { chat: FakeChat; message: Message } {
  const chat = chats.requireChat(params);
  const messageId = params.getInteger('message_id') ?? 0;
  if (chat.membership === 'left' && chat.username && chat.type !== 'private')
    throw createBadRequest('message to react not found');
  if (chat.hasBot && !chat.find(messageId) && chat.isCached(messageId)) throw createBadRequest('MESSAGE_ID_INVALID');
  return chats.requireMessage(params, 'react');
}

function isUnmodified(message: Message, changes: PostInput): boolean {
  if (changes.entities?.length || MEDIA_KINDS.some((kind) => changes[kind])) return false;
  const currentText = message.text ?? message.caption ?? '';
  return (
    (changes.text ?? currentText) === currentText &&
    JSON.stringify(changes.reply_markup) === JSON.stringify(message.reply_markup)
  );
}
