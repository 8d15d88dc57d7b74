import { UserError } from '@tgmirror/base';
import type { Status } from '@tgmirror/publication';
import { getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { getMirroredMessage, resolveAccountIds } from '../mirroring/lookup.ts';
import { resolveChat } from '../projection/resolve.ts';
import type { ParsedConsoleInput } from './contracts.ts';
import { toMessageView, toSourceView } from './post-view.ts';
import type { PostList } from './schemas.ts';
import { createViewContext, type ViewContext } from './view-context.ts';

/** Matches a t.me link, `@name/42` or `-100…/42`. A bare `24/7` is a valid reference, but more likely a search term. */
const REF_QUERY_PATTERN = /^(?:(?:https?:\/\/)?(?:www\.)?(?:t|telegram)\.me|@\w+|-\d+)\/\S+$/i;
/** Bounds one search whose filters reject most of its matches. The next page continues it. */
const MAX_FILTERED_MATCH_COUNT = 1000;
const MAX_ALBUM_SIZE = 10;

interface PostFilter {
  chatId?: number;
  accountIds?: number[];
  status?: Status;
  before?: number;
  limit: number;
}

/**
 * Returns the post that `query` links to, or the stored posts that contain its words, or for an empty `query` the
 * routed posts.
 */
export function findPosts(
  operationContext: OperationContext,
  { query, chat, account, ...others }: ParsedConsoleInput<'posts'>,
): PostList {
  const context = createViewContext(operationContext);
  try {
    const filter: PostFilter = {
      ...others,
      chatId: chat === undefined ? undefined : resolveChat(context, chat),
      accountIds: account === undefined ? undefined : resolveAccountIds(context, account),
    };
    if (!REF_QUERY_PATTERN.test(query)) return query ? searchPosts(context, query, filter) : listPosts(context, filter);
    return { posts: [toMessageView(context, getMirroredMessage(context, query), filter)], next_cursor: null };
  } catch (error) {
    if (error instanceof UserError) return { posts: [], next_cursor: null, note: error.message };
    throw error;
  }
}

function listPosts(context: ViewContext, filter: PostFilter): PostList {
  const { console, sources } = context.store.social;
  const ids = console.listSourceIds({ ...filter, limit: filter.limit + 1 });
  const page = ids.slice(0, filter.limit).flatMap((id) => sources.get(id) ?? []);
  return {
    posts: page.map((source) => toSourceView(context, source, filter)),
    next_cursor: ids.length > filter.limit ? (page.at(-1)?.id ?? null) : null,
  };
}

/** The messages of an album share one view. The cursor is a message's row id. */
function searchPosts(context: ViewContext, words: string, filter: PostFilter): PostList {
  const { chatId, before, limit } = filter;
  const isFiltered = Boolean(filter.status ?? filter.accountIds);
  const scanLimit = isFiltered ? MAX_FILTERED_MATCH_COUNT : limit * MAX_ALBUM_SIZE + 1;
  const records = context.store.telegram.messages.list({ words, chatId, before, limit: scanLimit });
  const keys = records.map(({ chatId, messageId, mediaGroupId }) =>
    getSourceKey({ chat: { id: chatId }, message_id: messageId, media_group_id: mediaGroupId ?? undefined }),
  );
  const remainingKeys = new Set(isFiltered ? context.store.social.console.filterSourceKeys(keys, filter) : keys);
  const messages: Message[] = [];
  let cursor = records.length === scanLimit ? records.at(-1)?.id : undefined;
  for (const [index, { scope, payload }] of records.entries()) {
    if (scope || !remainingKeys.delete(keys[index] ?? '')) continue;
    if (messages.length === limit) {
      cursor = records[index - 1]?.id;
      break;
    }
    messages.push(JSON.parse(payload));
  }
  const posts = messages.map((message) => toMessageView(context, message, filter));
  return { posts, next_cursor: cursor ?? null };
}
