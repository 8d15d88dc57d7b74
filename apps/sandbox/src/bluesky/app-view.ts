import type { TimelineMedia, TimelinePost } from '../core/account.ts';
import { toTimelineMedia } from '../core/media-file.ts';
import type { BlobStore } from './blobs.ts';
import type { Post, RepoRecord } from './lexicon.ts';
import { PostIndex } from './post-index.ts';

const MAX_DISPLAYED_GALLERY_IMAGES = 10;

type EmbedContent = Pick<TimelinePost, 'media' | 'card'>;

interface IndexedPost {
  post: Post;
  url: string;
  sortAt: number;
  edits: number;
}

/** One account's posts as the Bluesky app displays them. */
export class AppView {
  readonly index: PostIndex = new PostIndex();
  readonly #posts = new Map<string, IndexedPost>();
  readonly #deletedPostEditCounts = new Map<string, number>();

  constructor(private readonly blobs: BlobStore) {}

  /** Handles a create or an update, which the index may ignore. */
  put({ uri, cid, value }: RepoRecord, url: string, post: Post, now: number): void {
    if (!this.index.put(uri, cid, value, now)) return;
    const current = this.#posts.get(uri);
    const edits = (current?.edits ?? this.#deletedPostEditCounts.get(uri) ?? -1) + 1;
    this.#posts.set(uri, { post, url, sortAt: current?.sortAt ?? Math.min(Date.parse(post.createdAt), now), edits });
  }

  remove(uri: string): void {
    this.#deletedPostEditCounts.set(uri, this.#posts.get(uri)?.edits ?? 0);
    this.#posts.delete(uri);
    this.index.delete(uri);
  }

  /** Of posts that share a `createdAt`, the feed keeps only the one indexed last. */
  getFeed(): TimelinePost[] {
    const byTime = new Map([...this.#posts].map((entry) => [Date.parse(entry[1].post.createdAt), entry]));
    return [...byTime]
      .sort(([aTime, [, a]], [bTime, [, b]]) => a.sortAt - b.sortAt || aTime - bTime)
      .map(([, [uri, indexed]]) => toTimelinePost(uri, indexed, resolveEmbed(indexed.post.embed, this.blobs)));
  }
}

function toTimelinePost(id: string, { post, url, edits }: IndexedPost, { media, card }: EmbedContent): TimelinePost {
  const textByteLength = Buffer.byteLength(post.text);
  const features = (post.facets ?? [])
    .filter(({ index }) => index.byteStart < index.byteEnd && index.byteEnd <= textByteLength)
    .flatMap((facet) => facet.features);
  return {
    id,
    url,
    text: post.text,
    links: features.flatMap((feature) => ('uri' in feature ? [feature.uri] : [])),
    tags: features.flatMap((feature) => ('tag' in feature ? [feature.tag] : [])),
    mentions: features.flatMap((feature) => ('did' in feature ? [feature.did] : [])),
    media,
    replyTo: post.reply?.parent.uri,
    contentWarning: undefined,
    sensitive: Boolean(post.labels?.values.length),
    language: post.langs?.[0],
    visibility: 'public',
    card,
    createdAt: post.createdAt,
    edits,
  };
}

/** Media is read from the PDS, so a blob that an ignored update deleted is missing. */
function resolveEmbed(embed: Post['embed'], blobs: BlobStore): EmbedContent {
  switch (embed?.$type) {
    case 'app.bsky.embed.images':
    case 'app.bsky.embed.gallery': {
      const images = 'images' in embed ? embed.images : embed.items.slice(0, MAX_DISPLAYED_GALLERY_IMAGES);
      const available = images.filter(({ image }) => blobs.has(image));
      return { media: available.map(({ image, alt }) => toTimelineMedia(blobs.resolve(image), alt)), card: undefined };
    }
    case 'app.bsky.embed.video': {
      if (!blobs.has(embed.video)) return { media: [], card: undefined };
      const kind: TimelineMedia['kind'] = embed.presentation === 'gif' ? 'gif' : 'video';
      const video = toTimelineMedia(blobs.resolve(embed.video), embed.alt ?? '');
      return { media: [{ ...video, ...embed.aspectRatio, kind }], card: undefined };
    }
    case 'app.bsky.embed.external': {
      const { uri: url, title, description, thumb } = embed.external;
      return {
        media: [],
        card: { url, title, description, thumb: thumb && blobs.has(thumb) ? blobs.resolve(thumb).bytes : undefined },
      };
    }
    case 'app.bsky.embed.recordWithMedia':
      return resolveEmbed(embed.media, blobs);
    default:
      return { media: [], card: undefined };
  }
}
