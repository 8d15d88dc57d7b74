import type { RouteConfig } from '@tgmirror/config';
import type { Post } from '@tgmirror/post';
import type { Store } from '@tgmirror/store';
import type { Message } from '@tgmirror/telegram';

const GENERAL_TOPIC_ID = 1;
const UNKNOWN_TOPIC_ID = 0;

/** Outside a forum, a link names a post, so `linkedTopicId` does not apply, and every message is in General. */
export function matchesTopic(
  { topicId }: Post,
  { topics, linkedTopicId }: Pick<RouteConfig, 'topics' | 'linkedTopicId'>,
): boolean {
  if (topicId === undefined) return topics?.includes(GENERAL_TOPIC_ID) ?? true;
  return topicId === linkedTopicId || (topics?.includes(topicId) ?? linkedTopicId === undefined);
}

export function describeUnroutedTopic({ topicId }: Post): string {
  if (topicId === undefined) return 'The route names forum topics, but the chat is not a forum.';
  if (topicId === UNKNOWN_TOPIC_ID) return "The route names forum topics, and the imported post's topic is unknown.";
  return `No route leads from the forum topic ${topicId} to the account.`;
}

/**
 * Adds the topic to a forum's message that lacks it. An export records it only as a chain of replies, which ends at the
 * message that created the topic, or at a message in General.
 */
export function addTopicFields({ telegram }: Store, message: Message): Message {
  let ancestor: (Message & { export_action?: string }) | undefined = message;
  while (ancestor && !ancestor.is_topic_message && ancestor.export_action !== 'topic_created') {
    const parentId: number | undefined = ancestor.reply_to_message?.message_id;
    if (parentId === undefined) return message;
    ancestor = parentId < ancestor.message_id ? telegram.messages.find(message.chat.id, parentId) : undefined;
  }
  const topicId = ancestor?.message_thread_id ?? ancestor?.message_id ?? UNKNOWN_TOPIC_ID;
  return { ...message, is_topic_message: true, message_thread_id: topicId };
}
