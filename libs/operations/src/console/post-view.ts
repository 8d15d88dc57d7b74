import { SECOND, toIsoTime } from '@tgmirror/base';
import { assemblePost, getThumbnailFile, maskSpoilers, type Post, type TextRun, truncateText } from '@tgmirror/post';
import { isRetractable, needsOperator } from '@tgmirror/publication';
import type { Publication, PublicationSummary, Source } from '@tgmirror/store';
import { formatMessageLink, formatRef, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { showPublications } from '../mirroring/publications.ts';
import { toPublicationView, toReadOnlyView } from './publication-view.ts';
import type { PostView, TextRunView } from './schemas.ts';
import { formatThumbnailPath } from './thumbnail-path.ts';
import type { ViewContext } from './view-context.ts';

const MAX_EXCERPT_LENGTH = 240;
const MAX_COPY_COUNT = 8;

export interface CopySelection {
  /** Publications on these accounts are the last to be omitted. */
  accountIds?: number[];
  /** Only these publications have a reason and buttons. */
  listedIds?: Set<number>;
}

export const findSource = ({ store }: OperationContext, message: Message): Source | undefined =>
  store.social.sources.find(getSourceKey(message));

/** The post that contains `message`, whether or not it was routed. */
export function getPost(context: OperationContext, message: Message): Post {
  return (
    findSource(context, message)?.post ??
    assemblePost([message, ...context.mirroring.planner.loadSourceMessages(message)])
  );
}

/** Loads at most `MAX_COPY_COUNT` of `summaries`, the most relevant first. */
export function loadPublications(
  { store }: OperationContext,
  summaries: PublicationSummary[],
  { accountIds, listedIds }: CopySelection,
): Publication[] {
  const getRank = (summary: PublicationSummary): number => {
    if (accountIds?.includes(summary.accountId) || listedIds?.has(summary.id)) return 0;
    return needsOperator(summary) ? 1 : summary.status === 'published' ? 3 : 2;
  };
  const ranked = summaries.length > MAX_COPY_COUNT ? summaries.toSorted((a, b) => getRank(a) - getRank(b)) : summaries;
  return ranked.slice(0, MAX_COPY_COUNT).flatMap(({ id }) => store.social.publications.get(id) ?? []);
}

export function toSourceView(context: ViewContext, { id, post }: Source, selection: CopySelection): PostView {
  const summaries = context.store.social.console.listSummaries(id);
  const copies = loadPublications(context, summaries, selection).map((publication) => {
    const view = toPublicationView(context, publication);
    const isListed = selection.listedIds?.has(publication.id) ?? true;
    return isListed ? view : { ...view, reason: null, remedies: [], needs_attention: false };
  });
  return {
    ...toPostView(context, post),
    copies,
    other_copy_count: summaries.length - copies.length,
    retractable: summaries.some(isRetractable),
    possible_deletion: context.possibleDeletions.get(id) ?? null,
  };
}

/** A message without a source has a row for each account that says why. */
export function toMessageView(context: ViewContext, message: Message, selection: CopySelection): PostView {
  const source = findSource(context, message);
  if (source) return toSourceView(context, source, selection);
  const view = toPostView(context, getPost(context, message));
  const rows = showPublications(context, { ref: view.ref });
  const copies = rows.slice(0, MAX_COPY_COUNT).map((row) => toReadOnlyView(context, row));
  return { ...view, copies, other_copy_count: rows.length - copies.length };
}

function toPostView({ store }: OperationContext, post: Post): PostView {
  const { chatId, messageId, chatUsername } = post;
  const thumbnailFile = getThumbnailFile(post);
  return {
    ref: formatRef(chatId, messageId),
    chat: post.chatTitle ?? store.telegram.chats.find(chatId)?.title ?? post.author ?? 'Private chat',
    chat_id: chatId,
    posted_at: toIsoTime(post.date * SECOND),
    url: formatMessageLink({ id: chatId, username: chatUsername }, messageId) ?? null,
    excerpt: createExcerpt(maskSpoilers(post.body)),
    is_erased: post.isErased === true,
    media: post.items.map(({ name }) => name),
    thumbnail: thumbnailFile ? formatThumbnailPath(post, thumbnailFile) : null,
    copies: [],
    other_copy_count: 0,
    retractable: false,
    possible_deletion: null,
  };
}

export const toTextRunView = (run: TextRun, text = run.text): TextRunView =>
  'url' in run ? { text, url: run.url } : { text };

function createExcerpt(body: TextRun[]): TextRunView[] {
  let capacity = MAX_EXCERPT_LENGTH;
  return body.flatMap((run) => {
    if (capacity < 0) return [];
    const text = truncateText(run.text, capacity + 1);
    capacity = text === run.text ? Math.max(capacity - text.length, 0) : -1;
    return toTextRunView(run, text);
  });
}
