import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { FakeAccount, type TimelinePost } from '../core/account.ts';
import { type MediaFile, toTimelineMedia } from '../core/media-file.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { displayContent } from './content.ts';

export interface DiscordConfig {
  provider: 'discord';
  webhook_url: string;
}

export interface DiscordSettings {
  /** Whether the channel is a forum, which accepts messages only in a thread. */
  isForum: boolean;
  maxFileBytes: number;
}

export interface DiscordAttachment {
  id: string;
  filename: string;
  description: string | undefined;
  isSpoiler: boolean;
  file: MediaFile;
}

export interface DiscordMessage {
  id: string;
  /** The id of the webhook's channel, or of a thread in it. */
  channelId: string;
  /** The Markdown source. */
  content: string;
  attachments: DiscordAttachment[];
  /** Who the content notifies: `everyone`, `here`, and the ids of users and roles. */
  pings: string[];
  createdAt: number;
  editedAt: number | undefined;
  editCount: number;
}

/** An incoming webhook, with its own server and channel. `revoke` deletes the webhook. */
export class DiscordAccount extends FakeAccount {
  readonly id: string;
  readonly guildId: string;
  readonly channelId: string;
  /** The id of the channel's one thread. */
  readonly threadId: string;
  readonly token: string = randomBytes(51).toString('base64url');
  readonly settings: DiscordSettings;
  /** By id, oldest first. */
  readonly messages: Map<string, DiscordMessage> = new Map();
  /** Everyone who was notified by any create or edit. */
  readonly pings: string[] = [];
  readonly #serverUrl: string;

  constructor(
    name: string,
    nextId: () => string,
    context: SandboxContext,
    serverUrl: string,
    settings: Partial<DiscordSettings>,
  ) {
    super(name, context);
    this.guildId = nextId();
    this.channelId = nextId();
    this.threadId = nextId();
    this.id = nextId();
    this.settings = { isForum: false, maxFileBytes: 20 * 2 ** 20, ...settings };
    this.#serverUrl = serverUrl;
  }

  get config(): DiscordConfig {
    return { provider: 'discord', webhook_url: `${this.#serverUrl}/api/webhooks/${this.id}/${this.token}` };
  }

  /** Returns the Markdown source of each message. `getTexts` returns what is displayed. */
  getContents(): string[] {
    return [...this.messages.values()].map(({ content }) => content);
  }

  getTimeline(): TimelinePost[] {
    return [...this.messages.values()].map((message) => this.#toTimelinePost(message));
  }

  saveMessage(message: DiscordMessage): void {
    const previous = this.messages.get(message.id);
    if (previous?.content === message.content && isDeepStrictEqual(previous.attachments, message.attachments)) return;
    this.messages.set(message.id, message);
    this.pings.push(...message.pings);
    this.recordWrite(previous ? 'edit' : 'create', message.id, message.content);
  }

  /** Deletes a message, as a moderator or the webhook would. */
  deleteManually(id: string): void {
    const message = this.messages.get(id);
    if (message && this.messages.delete(id)) this.recordWrite('delete', id, message.content);
  }

  #toTimelinePost({ id, channelId, content, attachments, pings, createdAt, editCount }: DiscordMessage): TimelinePost {
    const ranges = displayContent(content);
    return {
      id,
      url: `https://discord.com/channels/${this.guildId}/${channelId}/${id}`,
      text: ranges.map(({ text }) => text).join(''),
      links: [...new Set(ranges.flatMap(({ url }) => url ?? []))],
      tags: [],
      mentions: pings,
      media: attachments
        .filter(({ file }) => /^(image|video)\//.test(file.mimeType))
        .map(({ file, description = '' }) => toTimelineMedia(file, description)),
      replyTo: undefined,
      contentWarning: undefined,
      sensitive: attachments.some(({ isSpoiler }) => isSpoiler),
      language: undefined,
      visibility: 'public',
      card: undefined,
      createdAt: new Date(createdAt).toISOString(),
      edits: editCount,
    };
  }
}
