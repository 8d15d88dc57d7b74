import type { Message } from '@tgmirror/telegram';
import { assemblePost } from './assemble.ts';
import type { Post } from './post.ts';
import { QUOTE_BLOCK_TYPES } from './rich-message.ts';
import { computeContentHash } from './summary.ts';

/**
 * Returns `post`, which is assembled from `messages`, with the content hash of `stored` if the messages are unchanged.
 * Version 0.1.0 did not record quotations, and repeated the text of an expandable one. A source that it stored keeps
 * that body as its hash input until its content changes, because a new hash would rewrite its remote posts.
 */
export function keepStoredRendering(
  post: Post,
  messages: readonly Message[],
  stored: { post: Post; contentHash: string } | undefined,
): Post {
  const isLegacy = stored && (stored.post.version === undefined || stored.post.legacyBody);
  if (!isLegacy || !post.body.some((run) => run.quoted)) return post;
  const { body } = assemblePost(JSON.parse(JSON.stringify(messages, removeQuoteType)));
  const withLegacyBody = { ...post, legacyBody: body };
  return computeContentHash(withLegacyBody) === stored.contentHash ? withLegacyBody : post;
}

/** An entity of an unknown type is ignored, and a block of an unknown type is rendered field by field. */
const removeQuoteType = (key: string, value: unknown): unknown =>
  key === 'type' && QUOTE_BLOCK_TYPES.includes(String(value)) ? 'unknown' : value;
