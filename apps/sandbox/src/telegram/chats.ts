import type { Message } from '@grammyjs/types';
import type { FakeChat } from './chat.ts';
import type { Params } from './params.ts';
import { createBadRequest, createRejection } from './responses.ts';

/** Resolves the chats and messages that a method's parameters name, or throws Telegram's error. */
export class ChatStore {
  readonly all: FakeChat[] = [];

  add(chat: FakeChat): FakeChat {
    this.all.push(chat);
    return chat;
  }

  /** A chat by id or `@username`, whether or not the bot is in it. */
  requireChat(params: Params, field = 'chat_id'): FakeChat {
    const name = params.getString(field)?.toLowerCase();
    const chat = this.all.findLast(({ id, username }) => name === `${id}` || name === `@${username?.toLowerCase()}`);
    if (!chat) throw createBadRequest('chat not found');
    return chat;
  }

  /** A chat that the bot is in. */
  requireJoinedChat(params: Params, field = 'chat_id'): FakeChat {
    const chat = this.requireChat(params, field);
    if (chat.hasBot) return chat;
    if (chat.type === 'private') throw createRejection(403, 'bot was blocked by the user');
    throw createRejection(
      403,
      `bot ${chat.membership === 'kicked' ? 'was kicked from' : 'is not a member of'} the ${chat.type} chat`,
    );
  }

  /** The chat of a method that needs write access. An upgraded group stays readable, but rejects these methods. */
  requireWritable(params: Params): FakeChat {
    const { migratedToChatId } = this.requireChat(params);
    if (migratedToChatId === undefined) return this.requireJoinedChat(params);
    throw createRejection(400, 'group chat was upgraded to a supergroup chat', {
      migrate_to_chat_id: migratedToChatId,
    });
  }

  /** Returns the message that `message_id` names. `action` selects the access check and appears in the error. */
  requireMessage(params: Params, action: string, field = 'chat_id'): { chat: FakeChat; message: Message } {
    const chat =
      action === 'delete' || action === 'pin' ? this.requireWritable(params) : this.requireJoinedChat(params, field);
    const message = chat.find(params.getInteger('message_id') ?? 0);
    if (!message) throw createBadRequest(`message to ${action} not found`);
    return { chat, message };
  }
}
