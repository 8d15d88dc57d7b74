import { UserError } from '@tgmirror/base';
import { getMirrorableMessage, parseUpdate } from '@tgmirror/ingest';
import { assemblePost, getPlainText, type Post, truncateText } from '@tgmirror/post';
import { getSourceKey } from '@tgmirror/telegram';
import type { OperationContext } from './context.ts';

const MAX_EXCERPT_LENGTH = 60;

/** White space, control characters, and the bidirectional controls that would reorder the text after the excerpt. */
const SEPARATOR_PATTERN = /[\s\p{Cc}\p{Bidi_Control}]+/gu;

export interface ExcerptQuery {
  chatId: number;
  messageId: number;
  sourceKey?: string | undefined;
  /** An unvalidated update or message, which is used only if the store does not have the post. */
  pendingUpdate?: unknown;
}

/** Returns a post's first words on one line, or the names of its attachments. Empty if it is unknown or erased. */
export function getPostExcerpt(context: OperationContext, query: ExcerptQuery): string {
  const post = findStoredPost(context, query) ?? parsePendingPost(query.pendingUpdate);
  if (!post) return '';
  const text = getPlainText(post).replace(SEPARATOR_PATTERN, ' ').trim();
  return truncateText(text || post.items.map(({ name }) => `[${name}]`).join(' '), MAX_EXCERPT_LENGTH);
}

function findStoredPost({ store }: OperationContext, { chatId, messageId, sourceKey }: ExcerptQuery): Post | undefined {
  const message = store.telegram.messages.find(chatId, messageId);
  const key = message ? getSourceKey(message) : sourceKey;
  const source = key === undefined ? undefined : store.social.sources.find(key);
  return source?.post ?? (message && assemblePost([message]));
}

function parsePendingPost(update: unknown): Post | undefined {
  try {
    const mirrorable = update ? getMirrorableMessage(parseUpdate(update)) : undefined;
    return mirrorable && assemblePost([mirrorable.message]);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
