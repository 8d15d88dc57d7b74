import type { Message, MessageEntity } from '@grammyjs/types';
import { systemClock } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { blueskyDefinition } from '@tgmirror/bluesky';
import { mergeStyles, type Style } from '@tgmirror/config';
import { HttpClient } from '@tgmirror/http';
import { fitMedia, type MediaKind } from '@tgmirror/media';
import { assemblePost, renderPost } from '@tgmirror/post';
import type { Draft, Provider, RemotePost, Thread, Upload } from '@tgmirror/provider-sdk';
import { allowSend, expectDone } from '@tgmirror/provider-sdk/testing';
import { onTestFinished } from 'vitest';
import { createSerializedLogin, SLOT } from '../../../libs/providers/bluesky/test/support.ts';
import type { PdsAccount } from './account.ts';

/** A channel post. With the default fields, its record key is `3mbd3542mo2ce`. */
export function createChannelPost(fields: Partial<Message>): Message {
  const chat = { id: SLOT.chatId, type: 'channel', title: 'News', username: 'news' } as const;
  return { message_id: SLOT.messageId, date: SLOT.date, chat, ...fields };
}

/** The entity range of `substring` in `text`, in UTF-16 units. */
export function findEntityRange(text: string, substring: string): Pick<MessageEntity, 'offset' | 'length'> {
  return { offset: text.indexOf(substring), length: substring.length };
}

const { createProvider } = await blueskyDefinition.load();

/** Passes Telegram messages through rendering, fitting and the provider, with no store or queue between them. */
export class DirectPublisher {
  readonly provider: Provider;
  readonly #files = new Map<string, Buffer>();

  constructor(config: PdsAccount['config']) {
    const http = new HttpClient();
    onTestFinished(() => http.close());
    const deps = { http, clock: systemClock, login: createSerializedLogin() };
    this.provider = createProvider(blueskyDefinition.accountSchema.parse(config), deps);
  }

  /** Registers `bytes` as a Telegram file, for a message to refer to. */
  registerFile(
    bytes: Buffer,
    width = 320,
    height = 240,
  ): { file_id: string; file_unique_id: string; width: number; height: number } {
    const id = `file-${this.#files.size}`;
    this.#files.set(id, bytes);
    return { file_id: id, file_unique_id: id, width, height };
  }

  async upload(bytes: Buffer, kind: MediaKind, size?: { width?: number; height?: number }): Promise<Upload> {
    const { media } = await expectDone(this.provider.getFormat());
    const fitted = await fitMedia({ bytes }, kind, media, {
      temporaryFiles: createTemporaryFiles(),
      file: { key: 'file', ...size },
    });
    if (fitted.kind === 'unusable') throw new Error(fitted.reason);
    return expectDone(this.provider.upload(fitted.file, {}, allowSend));
  }

  /** A draft for each part of the post, with its media uploaded. */
  async createDrafts(messages: Message[], style: Partial<Style> = {}): Promise<[Draft, ...Draft[]]> {
    const post = assemblePost(messages);
    const { parts } = renderPost(post, await expectDone(this.provider.getFormat()), mergeStyles(style));
    const [first, ...rest] = await Promise.all(
      parts.map(async (part, index) => ({
        part,
        uploads: await Promise.all(
          part.media.map(({ file: registerFile, kind }) =>
            this.upload(this.#getFileBytes(registerFile.key), kind, registerFile),
          ),
        ),
        slot: { chatId: post.chatId, messageId: post.messageId, date: post.date, part: index },
        idempotencyKey: 'unused',
        createdAt: post.date * 1000 + index,
      })),
    );
    if (!first) throw new Error('renderPost returned no parts.');
    return [first, ...rest];
  }

  /** Creates every part, each a reply to the one before. */
  async publish(messages: Message[], style?: Partial<Style>): Promise<RemotePost[]> {
    const remotePosts: RemotePost[] = [];
    let thread: Thread | undefined;
    for (const draft of await this.createDrafts(messages, style)) {
      const { remotePost } = await expectDone(this.provider.create({ ...draft, thread }, allowSend));
      thread = { root: thread?.root ?? remotePost, parent: remotePost };
      remotePosts.push(remotePost);
    }
    return remotePosts;
  }

  #getFileBytes(key: string): Buffer {
    const bytes = this.#files.get(key);
    if (!bytes) throw new Error(`No file ${key}.`);
    return bytes;
  }
}
