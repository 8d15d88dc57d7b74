import type { Chat, Message } from '@tgmirror/telegram';
import { assignAltTexts, extractAltLines } from './alt-lines.ts';
import { extractButtonLinks, extractContent, extractQuote, joinParagraphs, type MessageContent } from './content.ts';
import { getIneligibilityReason } from './eligibility.ts';
import type { Post, PostItem, PublicSource, TextRun } from './post.ts';
import { extractRuleAttributes } from './rules/attributes.ts';
import { findCustomEmojiRuns } from './runs.ts';
import { toRunHashInput } from './summary.ts';
import { normalizeWebUrl } from './web-url.ts';

/** Builds one post from a message, or from an album's messages in any order. For a repeated id, the last one wins. */
export function assemblePost(messages: readonly Message[]): Post {
  const sortedMessages = messages.length > 1 ? sortDistinctMessages(messages) : messages;
  const [first] = sortedMessages;
  if (!first) throw new Error('assemblePost requires at least one message, but `messages` is empty.');
  const { chat } = first;
  const contents = sortedMessages.map(extractContent);
  const { captions, items } = mergeContents(contents);
  const customEmojiRuns = concatenateLists(
    sortedMessages.map(({ text, caption = '', entities, caption_entities }) =>
      findCustomEmojiRuns(text ?? caption, entities ?? caption_entities),
    ),
  );
  const { kinds, sender } = extractRuleAttributes(sortedMessages, items);
  return {
    version: 2,
    chatId: chat.id,
    messageId: first.message_id,
    date: first.date,
    chatUsername: chat.username,
    chatTitle: chat.title,
    author: first.author_signature ?? getSenderName(first),
    url: getPublicUrl(chat, first.message_id),
    body: joinParagraphs(
      deduplicateTexts([...sortedMessages.map(extractQuote), ...captions, ...sortedMessages.map(extractButtonLinks)]),
    ),
    customEmojiRuns: customEmojiRuns.length > 0 ? customEmojiRuns : undefined,
    items,
    hashtags: extractHashtags(concatenateLists(contents.map((content) => content.body))),
    previewUrl: selectPreviewUrl(first, concatenateLists(captions)),
    isForwarded: first.forward_origin && true,
    forwardedFrom: getOriginSource(first.forward_origin),
    externalReply: sortedMessages.map(getExternalReply).find((reply) => reply !== undefined),
    replyToMessageId: sortedMessages.map(getReplyTargetId).find((id) => id !== undefined),
    topicId: getTopicId(first),
    kinds,
    sender,
    isProtected: sortedMessages.some((message) => message.has_protected_content),
    barred: sortedMessages.map(getIneligibilityReason).find((reason) => reason !== undefined),
  };
}

function sortDistinctMessages(messages: readonly Message[]): Message[] {
  const messagesById = new Map(messages.map((message) => [message.message_id, message]));
  return [...messagesById.values()].sort((a, b) => a.message_id - b.message_id);
}

/** Like `lists.flat()`, which V8 runs many times slower. */
function concatenateLists<T>(lists: T[][]): T[] {
  const items: T[] = [];
  for (const list of lists) for (const item of list) items.push(item);
  return items;
}

/** Deduplicates the files, and moves `Alt:` lines from the captions to the images and videos. */
function mergeContents(contents: MessageContent[]): { captions: TextRun[][]; items: PostItem[] } {
  const items: PostItem[] = [];
  for (const item of concatenateLists(contents.map((content) => content.items))) {
    const duplicate = items.find((existing) => isSameFile(existing, item));
    if (!duplicate) items.push(item);
    else if ('spoiler' in duplicate && 'spoiler' in item) duplicate.spoiler ??= item.spoiler;
  }
  const visuals = items.filter((item) => item.kind !== 'unsupported');
  const captions = contents.map(({ body, items: ownItems }) => {
    const ownIndex = visuals.findIndex((visual) => ownItems.some((item) => isSameFile(visual, item)));
    if (ownIndex < 0) return body;
    const { rest, altTexts } = extractAltLines(body);
    assignAltTexts(visuals, ownIndex, altTexts);
    return rest;
  });
  return { captions, items };
}

const isSameFile = (a: PostItem, b: PostItem): boolean =>
  a === b || (Boolean(a.file?.key) && a.file?.key === b.file?.key);

function deduplicateTexts(texts: TextRun[][]): TextRun[][] {
  const nonEmptyTexts = texts.filter((text) => text.length > 0);
  return nonEmptyTexts.length < 2
    ? nonEmptyTexts
    : [...new Map(nonEmptyTexts.map((text) => [JSON.stringify(text.map(toRunHashInput)), text])).values()];
}

function extractHashtags(runs: TextRun[]): string[] {
  const tags = runs.filter((run) => run.kind === 'tag').map((run) => run.text.slice(1).toLowerCase().normalize('NFC'));
  return tags.length > 1 ? [...new Set(tags)] : tags;
}

/** A preview would reveal a link in a spoiler. If `runs` has such a link, only a visible link is previewed. */
function selectPreviewUrl({ text, link_preview_options: options }: Message, runs: TextRun[]): string | undefined {
  if (!text || options?.is_disabled) return undefined;
  const links = runs.filter((run) => 'url' in run);
  const visibleUrls = links.filter((link) => !link.spoiler).map((link) => link.url);
  const previewUrl = options?.url ? normalizeWebUrl(options.url) : visibleUrls[0];
  return previewUrl && (visibleUrls.length === links.length || visibleUrls.includes(previewUrl))
    ? previewUrl
    : undefined;
}

function getOriginSource(origin: Message['forward_origin']): PublicSource | undefined {
  return origin?.type === 'channel' ? getPublicSource(origin.chat, origin.message_id) : undefined;
}

function getExternalReply({ external_reply: reply }: Message): Post['externalReply'] {
  if (!reply) return undefined;
  const source = reply.chat && reply.message_id ? getPublicSource(reply.chat, reply.message_id) : undefined;
  return { source: source ?? getOriginSource(reply.origin) };
}

function getPublicSource(chat: Chat, messageId: number): PublicSource | undefined {
  const url = getPublicUrl(chat, messageId);
  return url ? { title: chat.title || `@${chat.username}`, url } : undefined;
}

function getPublicUrl({ type, username }: Chat, messageId: number): string | undefined {
  return username && type !== 'private' ? `https://t.me/${username}/${messageId}` : undefined;
}

function getSenderName({ from, sender_chat }: Message): string | undefined {
  return from && !sender_chat ? [from.first_name, from.last_name].filter(Boolean).join(' ') : undefined;
}

/** In General, which links call topic 1, `is_topic_message` is absent, and `message_thread_id` names a reply chain. */
function getTopicId({ chat, is_topic_message, message_thread_id }: Message): number | undefined {
  if (is_topic_message) return message_thread_id ?? 0;
  return chat.is_forum ? 1 : undefined;
}

/** In a forum, Telegram delivers every message that is not a reply as a reply to the topic's first message. */
function getReplyTargetId({
  reply_to_message: target,
  is_topic_message,
  message_thread_id,
}: Message): number | undefined {
  const isTopicRoot = target?.forum_topic_created || (is_topic_message && target?.message_id === message_thread_id);
  return isTopicRoot ? undefined : target?.message_id;
}
