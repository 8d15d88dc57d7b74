import * as z from 'zod';
import type { Fields } from '../core/http-messages.ts';
import { exceedsGraphemes } from '../core/text.ts';
import { CID } from './identifiers.ts';

/** The collection that holds posts. */
export const POST_COLLECTION = 'app.bsky.feed.post';

const createTextSchema = (maxGraphemes: number, maxBytes: number) =>
  z
    .string()
    .refine((value) => !exceedsGraphemes(value, maxGraphemes), `grapheme too big (maximum ${maxGraphemes})`)
    .refine((value) => Buffer.byteLength(value) <= maxBytes, `string too big (maximum ${maxBytes})`);

const createBlobSchema = (mimeTypePattern: RegExp, maxSize: number) =>
  z.object({
    $type: z.literal('blob'),
    ref: z.object({ $link: z.string().regex(CID) }),
    mimeType: z.string().regex(mimeTypePattern),
    size: z.int().max(maxSize, `blob too big (maximum ${maxSize})`),
  });

const uri = z.string().regex(/^\w+:(?:\/\/)?[^\s/]\S*$/, 'Invalid uri');
const tag = createTextSchema(64, 640);
const createdAt = z.iso.datetime({ offset: true });
const strongRef = z.object({ uri: z.string().startsWith('at://'), cid: z.string().regex(CID) });
const aspectRatio = z.object({ width: z.int().min(1), height: z.int().min(1) });
const image = z.object({
  image: createBlobSchema(/^image\//, 2_000_000),
  alt: z.string(),
  aspectRatio: aspectRatio.optional(),
});

const facet = z.object({
  index: z.object({ byteStart: z.int().min(0), byteEnd: z.int().min(0) }),
  features: z.array(
    z.discriminatedUnion('$type', [
      z.object({ $type: z.literal('app.bsky.richtext.facet#link'), uri }),
      z.object({ $type: z.literal('app.bsky.richtext.facet#tag'), tag }),
      z.object({ $type: z.literal('app.bsky.richtext.facet#mention'), did: z.string().startsWith('did:') }),
    ]),
  ),
});

const media = z.discriminatedUnion('$type', [
  z.object({ $type: z.literal('app.bsky.embed.images'), images: z.array(image).max(4) }),
  z.object({
    $type: z.literal('app.bsky.embed.gallery'),
    items: z.array(image.extend({ $type: z.literal('app.bsky.embed.gallery#image'), aspectRatio })).max(20),
  }),
  z.object({
    $type: z.literal('app.bsky.embed.video'),
    video: createBlobSchema(/^video\/mp4$/, 300_000_000),
    alt: z.string().optional(),
    aspectRatio: aspectRatio.optional(),
    presentation: z.string().optional(),
  }),
  z.object({
    $type: z.literal('app.bsky.embed.external'),
    external: z.object({
      uri,
      title: z.string(),
      description: z.string(),
      thumb: createBlobSchema(/^image\//, 1_000_000).optional(),
    }),
  }),
]);

const embed = z.discriminatedUnion('$type', [
  ...media.options,
  z.object({ $type: z.literal('app.bsky.embed.record'), record: strongRef }),
  z.object({ $type: z.literal('app.bsky.embed.recordWithMedia'), record: z.object({ record: strongRef }), media }),
]);

/** `app.bsky.feed.post`. */
export const postSchema = z.object({
  $type: z.literal(POST_COLLECTION).optional(),
  text: createTextSchema(300, 3000),
  createdAt,
  facets: z.array(facet).optional(),
  langs: z
    .array(z.string().regex(/^[a-z]{2,3}(-[a-z\d]{1,8})*$/i, 'Invalid language'))
    .max(3)
    .optional(),
  tags: z.array(tag).max(8).optional(),
  reply: z.object({ root: strongRef, parent: strongRef }).optional(),
  labels: z
    .object({
      $type: z.literal('com.atproto.label.defs#selfLabels'),
      values: z.array(z.object({ val: z.string() })).max(10),
    })
    .optional(),
  embed: embed.optional(),
});

/** `app.bsky.feed.like` and `app.bsky.feed.repost`. */
export const reactionSchema = z.object({ subject: strongRef, createdAt });

/** The input of createRecord, putRecord and deleteRecord. */
export const writeSchema = z.object({
  repo: z.string(),
  collection: z.string(),
  rkey: z.string().optional(),
  record: z.unknown().optional(),
  swapRecord: z.string().nullable().optional(),
});

/** A record as the PDS stores it. */
export interface RepoRecord {
  uri: string;
  cid: string;
  value: Fields;
}

export type Post = z.infer<typeof postSchema>;
export type WriteInput = z.infer<typeof writeSchema>;
export type BlobRef = z.infer<ReturnType<typeof createBlobSchema>>;

/** Every blob that a record refers to, at any depth. */
export function findBlobRefs(value: unknown): BlobRef[] {
  if (typeof value !== 'object' || value === null) return [];
  return '$type' in value && value.$type === 'blob' ? [value as BlobRef] : Object.values(value).flatMap(findBlobRefs);
}
