import type { RemotePost } from '@tgmirror/provider-sdk';
import * as z from 'zod';

/** An id is its creation time in milliseconds since this epoch, followed by 22 other bits. */
const ID_EPOCH = 1_288_834_974_657;

export const idSchema = z.string().regex(/^\d{1,19}$/);

const entitiesSchema = z.object({
  urls: z
    .array(z.object({ url: z.string(), expanded_url: z.string().optional(), media_key: z.string().optional() }))
    .optional(),
});

const noteSchema = z.object({ text: z.string(), entities: entitiesSchema.optional() }).optional();
const referencesSchema = z.array(z.object({ type: z.string(), id: z.string() })).optional();
const historySchema = z.array(z.string()).optional();

/** X names three fields after "tweet" or after "post", depending on its version. Both are read into one shape. */
export const postSchema = z
  .object({
    id: idSchema,
    text: z.string(),
    created_at: z.string().transform(Date.parse).pipe(z.number()),
    author_id: z.string().optional(),
    entities: entitiesSchema.optional(),
    attachments: z.object({ media_keys: z.array(z.string()).optional() }).optional(),
    display_text_range: z.array(z.number()).optional(),
    note_tweet: noteSchema,
    note_post: noteSchema,
    referenced_tweets: referencesSchema,
    referenced_posts: referencesSchema,
    edit_history_tweet_ids: historySchema,
    edit_history_post_ids: historySchema,
  })
  .transform((post) => {
    const note = post.note_tweet ?? post.note_post;
    const references = post.referenced_tweets ?? post.referenced_posts ?? [];
    return {
      id: post.id,
      authorId: post.author_id,
      createdAt: post.created_at,
      text: note?.text ?? post.text,
      isNote: note !== undefined,
      /** Where the text starts, after the @names that X puts before a reply. */
      textStart: post.display_text_range?.[0] ?? 0,
      links: (note?.entities ?? post.entities)?.urls ?? [],
      mediaKeys: post.attachments?.media_keys ?? [],
      parentId: references.find(({ type }) => type === 'replied_to')?.id,
      isRepost: references.some(({ type }) => type === 'retweeted' || type === 'reposted'),
      /** The ids of all its versions, oldest first. */
      history: post.edit_history_tweet_ids ?? post.edit_history_post_ids ?? [post.id],
    };
  });

export type XPost = z.output<typeof postSchema>;

/** The query for every field of `postSchema`, except the author, whose expansion X bills as a user read. */
export const POST_FIELDS = {
  'post.fields': 'attachments,created_at,display_text_range,entities,note_post',
  expansions: 'edit_history_post_ids,referenced_posts',
};

/** This URL form has no username, so it stays valid when the username changes. */
export const toRemotePost = (id: string): RemotePost => ({ id, url: `https://x.com/i/status/${id}` });

export const getPostPath = (id: string): string => `/2/tweets/${encodeURIComponent(id)}`;

export const getCreationTime = (id: string): number => Math.floor(Number(id) / 2 ** 22) + ID_EPOCH;
