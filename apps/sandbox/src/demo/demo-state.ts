import type { FakeAccount, TimelinePost } from '../core/account.ts';
import type { FakeResponse } from '../core/http-messages.ts';
import { detectMediaType } from '../core/media-file.ts';
import type { FakeTelegram } from '../telegram/telegram.ts';
import type { DemoChannel, PostMessages } from './demo-channel.ts';
import { splitIntoRuns } from './text-runs.ts';
import {
  type ChannelPostView,
  type DemoView,
  getCopyPath,
  getPostKey,
  type NetworkStyle,
  type PostView,
  type PublicationView,
  type TimelineEntry,
} from './view.ts';

export interface DemoTimeline extends NetworkStyle {
  account: FakeAccount;
}

/** The tgmirror that mirrors the channel. */
export interface DemoMirror {
  /** The URL that logs in to the console. */
  consoleUrl: string;
  listPublications(): Promise<PublicationView[]>;
}

/** The demo page's state: the channel, the timelines and their files. */
export class DemoState {
  mirror: DemoMirror | undefined;
  readonly #files: Buffer[] = [];

  constructor(
    private readonly telegram: FakeTelegram,
    private readonly channel: DemoChannel,
    private readonly timelines: readonly DemoTimeline[],
  ) {}

  async getView(): Promise<DemoView> {
    const publications = (await this.mirror?.listPublications()) ?? [];
    const { username, title } = this.channel.chat;
    const posts = this.channel.listPosts();
    return {
      channel: { name: username ? `@${username}` : title, posts: posts.map((parts) => this.#toChannelPost(parts)) },
      timelines: this.timelines.map(({ account, label, color }) => ({
        provider: account.config.provider,
        name: account.name,
        label,
        color,
        entries: this.#listEntries(account, posts, publications),
      })),
      consoleUrl: this.mirror?.consoleUrl,
    };
  }

  getFile(id: string): FakeResponse {
    const bytes = this.#files[Number(id)];
    if (!bytes) return { status: 404, body: { error: `File ${id} does not exist.` } };
    return { status: 200, body: bytes, headers: { 'content-type': detectMediaType(bytes).mimeType } };
  }

  /** An album is one post, with the id of its first message, which has the caption. */
  #toChannelPost(parts: PostMessages): ChannelPostView {
    const [{ message_id: id, text, caption, date }] = parts;
    const photos = parts.flatMap((part) => this.telegram.findFile(part.photo?.at(-1)?.file_id ?? '') ?? []);
    return {
      id: String(id),
      href: `/?post=${id}`,
      runs: splitIntoRuns(text ?? caption ?? ''),
      time: new Date(date * 1000).toISOString(),
      isEdited: parts.some((part) => part.edit_date),
      media: photos.map(({ bytes }) => ({ src: this.#getFilePath(bytes), alt: '', kind: 'image' })),
      isDeleted: !this.channel.chat.find(id),
      sample: this.channel.sampleNotes.get(id),
    };
  }

  #listEntries(account: FakeAccount, posts: PostMessages[], publications: PublicationView[]): TimelineEntry[] {
    const publicationsByRef = new Map(
      publications.filter((row) => row.account === account.name).map((row) => [row.ref, row]),
    );
    const unclaimedThreads = new Set(groupIntoThreads(account.getTimeline()));
    const toViews = (thread: TimelinePost[]): PostView[] => thread.map((post) => this.#toCopy(account, post));
    const entries = posts.flatMap(([{ chat, message_id: id }]): TimelineEntry[] => {
      const publication = publicationsByRef.get(`${chat.id}/${id}`);
      if (!publication) return [];
      const keys = new Set(publication.urls.map(getPostKey));
      const threads = [...unclaimedThreads].filter((thread) => thread.some((post) => keys.has(getPostKey(post.id))));
      for (const thread of threads) unclaimedThreads.delete(thread);
      return [{ key: String(id), channelPostId: String(id), publication, posts: toViews(threads.flat()) }];
    });
    return [...entries, ...[...unclaimedThreads].map((thread) => ({ key: thread[0].id, posts: toViews(thread) }))];
  }

  #toCopy(account: FakeAccount, post: TimelinePost): PostView {
    return {
      id: post.id,
      href: getCopyPath(account.config.provider, post.id),
      runs: splitIntoRuns(post.text, post.links),
      time: post.createdAt,
      isEdited: post.edits > 0,
      media: post.media.map(({ bytes, alt, kind }) => ({ src: this.#getFilePath(bytes), alt, kind })),
      warning: post.contentWarning,
    };
  }

  #getFilePath(bytes: Buffer): string {
    if (!this.#files.includes(bytes)) this.#files.push(bytes);
    return `/images/${this.#files.indexOf(bytes)}`;
  }
}

type Thread = [TimelinePost, ...TimelinePost[]];

function groupIntoThreads(posts: TimelinePost[]): Thread[] {
  const threadsByPostId = new Map<string | undefined, Thread>();
  for (const post of posts) {
    const parentThread = threadsByPostId.get(post.replyTo);
    parentThread?.push(post);
    threadsByPostId.set(post.id, parentThread ?? [post]);
  }
  return [...new Set(threadsByPostId.values())];
}
