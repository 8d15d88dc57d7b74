import type { Message } from '@grammyjs/types';
import type { FakeChat } from '../telegram/chat.ts';
import type { SampleNote } from './view.ts';

/** The messages of one post: a single message, or an album. */
export type PostMessages = [Message, ...Message[]];

/** A fake channel, and what the page shows that Telegram does not keep: its deleted posts and its samples' notes. */
export class DemoChannel {
  /** By the id of the post's first message. */
  readonly sampleNotes = new Map<number, SampleNote>();
  readonly #deletedMessages: Message[] = [];

  constructor(readonly chat: FakeChat) {}

  /** Oldest first, including those that `deletePost` deleted. */
  listPosts(): PostMessages[] {
    const messages = [...this.chat.listMessages(), ...this.#deletedMessages].sort(
      (a, b) => a.message_id - b.message_id,
    );
    return [...Map.groupBy(messages, (part) => part.media_group_id ?? part.message_id).values()] as PostMessages[];
  }

  findPost(messageId: number): PostMessages | undefined {
    return this.listPosts().find((parts) => parts.some((part) => part.message_id === messageId));
  }

  /** Deletes the message, and every other part of its album. */
  deletePost(messageId: number): void {
    if (!this.chat.find(messageId)) return;
    for (const part of this.findPost(messageId) ?? []) {
      this.chat.delete(part.message_id);
      this.#deletedMessages.push(part);
    }
  }
}
