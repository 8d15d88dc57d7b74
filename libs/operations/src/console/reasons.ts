import type { Cause } from '@tgmirror/publication';
import type { OperationContext } from '../context.ts';

/*
 * A stored reason is for an engineer: it can have ids, a network's error and a command. These functions word it for an
 * editor. The post's timeline keeps the network's own message.
 */

type ChatSource = Pick<OperationContext, 'store'>;

const EARLIER_VERSION = 'Readers see the earlier version.';
const MAYBE_PUBLISHED = 'A backup was restored, so it is not known whether the post is on {network}.';

/** A cause without an entry has a stored reason that states a time, an amount or a rule, which is kept. */
const TEXT_BY_CAUSE: Partial<Record<Cause, string>> = {
  backoff: '{network} could not take the post just now.',
  reconciling: '{network} did not confirm the post. Checking whether it is there.',
  'media-pending': 'Telegram has not supplied the media yet.',
  'edits-ignored': `${EARLIER_VERSION} This route ignores edits.`,
  'edit-rejected': `${EARLIER_VERSION} {network} did not accept the edit.`,
  'edit-rolled-back': `${EARLIER_VERSION} {network} did not accept the new one.`,
  unknown: '{network} did not confirm the post, so it may or may not be there.',
  restored: MAYBE_PUBLISHED,
  'restore-gap': MAYBE_PUBLISHED,
  'max-age': 'The post waited so long that it may be stale, and is not published.',
  tries: '{network} failed to take the post many times in a row.',
  'possibly-deleted': 'The post is not published, because it may have been deleted in Telegram.',
  'delete-rejected': '{network} refused to delete the copy.',
  deleted: 'The copy was deleted on {network}.',
  'deleted-unconfirmed': 'The copy was deleted on {network}.',
  old: 'The post is too old to be mirrored automatically.',
  protected: 'The channel restricts saving its content, and the route does not allow that.',
};

const REPLACEMENTS: [pattern: RegExp, replacement: string][] = [
  // Greedy, because a server's message can contain parentheses and full stops.
  [/\s*\(HTTP \d{3}.*\)/, ''],
  [/:?\s*\bHTTP \d{3}.*/, ''],
  [/ returned (?!an error).*/, ' refused the request'],
  [/(could not be reached|did not respond): .*/, '$1'],
  [/(?<![\w/])-?\d+\/\d+(?=\.(\s|$))/g, 'an earlier post'],
  [/(?<=^|\. )(?:(?!\. ).)*`tgmirror [^`]*`.*?(?:\.(?:\s+|$)|$)/g, ''],
  [/^(?:min|backfill)_interval_seconds/, 'The pause between posts'],
  [/\bdaily_budget\b/g, 'the daily budget'],
];

/** Replaces each id of a channel or a group in `text` with its title. */
export function replaceChatIds({ store }: ChatSource, text: string): string {
  return text.replace(/(?<![\w/])-\d{6,}\b/g, (id) => store.telegram.chats.find(Number(id))?.title ?? 'a chat');
}

/** Removes the ids, the commands and the network's own message from `reason`. */
export function simplifyReason(context: ChatSource, reason: string): string {
  const text = REPLACEMENTS.reduce((current, [pattern, replacement]) => current.replace(pattern, replacement), reason);
  return replaceChatIds(context, text)
    .trim()
    .replace(/[\p{L}\d)]$/u, '$&.');
}

/** Words `cause` for the network named `network`, or else simplifies `reason`. */
export function describeCause(
  context: ChatSource,
  { cause, reason }: { cause: Cause | null; reason: string | null },
  network: string,
): string | null {
  if (cause === 'rejected' && reason) return `${simplifyReason(context, reason)} The post's timeline has its message.`;
  const text = cause && TEXT_BY_CAUSE[cause];
  return text ? text.replace('{network}', () => network) : reason && simplifyReason(context, reason);
}
