import { toPrintableLine } from '@tgmirror/base';
import type { ProviderDescriptor } from '@tgmirror/config';
import { getPlainText, type Post, truncateText } from '@tgmirror/post';
import type { Alert } from '@tgmirror/store';
import { formatMessageLink, formatRef } from '@tgmirror/telegram';

const MAX_MESSAGE_LENGTH = 4096;
const MAX_EXCERPT_LENGTH = 50;
const MAX_DETAIL_LENGTH = 600;
const MAX_DETAIL_COUNT = 3;
const OVERFLOW_NOTE_LENGTH = 100;

export const formatAccountLabel = (name: string, provider: Pick<ProviderDescriptor, 'name' | 'label'>): string =>
  name === provider.name ? provider.label : `${name} (${provider.label})`;

/** The start of the post's text, to identify it. */
export function formatPostExcerpt(post: Post): string {
  const text = toPrintableLine(getPlainText(post)).trim();
  return text ? `“${truncateText(text, MAX_EXCERPT_LENGTH)}”` : `(${post.items[0]?.name ?? 'no text'})`;
}

/** The post's t.me link or, without one, its reference. Commands accept either. */
export const formatPostLink = ({ chatId, chatUsername, messageId }: Post): string =>
  formatMessageLink({ id: chatId, username: chatUsername }, messageId) ?? formatRef(chatId, messageId);

/** Formats any number of alerts as one message, with a paragraph for each `code` and problems before recoveries. */
export function formatAlertDigest(alerts: Alert[]): string {
  const ordered = alerts.toSorted((a, b) => Number(a.state === null) - Number(b.state === null));
  const groups = Map.groupBy(ordered, ({ code }) => code);
  return joinWithinMessageLimit([...groups.values()].map(formatAlertGroup));
}

function formatAlertGroup(group: Alert[]): string {
  const heading = `${group[0]?.state === null ? '✅' : '⚠️'} ${group[0]?.headline}`;
  const details = group.slice(0, MAX_DETAIL_COUNT).map(({ detail }) => truncateText(detail, MAX_DETAIL_LENGTH));
  if (group.length === 1) return [heading, ...details].join('\n').trim();
  const remainder = group.length > MAX_DETAIL_COUNT ? [`and ${group.length - MAX_DETAIL_COUNT} more`] : [];
  return [`${heading} (${group.length})`, ...[...details, ...remainder].map((detail) => `• ${detail}`)].join('\n');
}

/** Joins as many paragraphs as fit in one Telegram message, and appends the count of the omitted ones. */
export function joinWithinMessageLimit(paragraphs: string[]): string {
  let capacity = MAX_MESSAGE_LENGTH - OVERFLOW_NOTE_LENGTH;
  const fitting = paragraphs.filter((paragraph) => {
    capacity -= paragraph.length + 2;
    return capacity >= 0;
  });
  const omittedCount = paragraphs.length - fitting.length;
  return [...fitting, ...(omittedCount > 0 ? [`${omittedCount} more did not fit here. See the console.`] : [])].join(
    '\n\n',
  );
}

export const BOT_REMOVED_ADVICE = 'Posts in that chat are not mirrored. Add the bot again, as an administrator.';

export const describeBotRemoval = (chatName: string): string =>
  `The bot was removed from ${chatName}. ${BOT_REMOVED_ADVICE}`;
