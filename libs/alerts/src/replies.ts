import type { ProviderRegistry } from '@tgmirror/config';
import { truncateText } from '@tgmirror/post';
import { getRecommendedCommands, isRetractable, type Status } from '@tgmirror/publication';
import type { Source } from '@tgmirror/store';
import { formatRef, getSourceKey } from '@tgmirror/telegram';
import type { OutgoingMessage } from './alerts-chat.ts';
import { createButton, createMessage, createPostButton } from './buttons.ts';
import type { AccountSummary, AlertDeps, RetractionResult } from './deps.ts';
import {
  describeBotRemoval,
  formatAccountLabel,
  formatPostExcerpt,
  formatPostLink,
  joinWithinMessageLimit,
} from './format.ts';

const RECENT_POST_COUNT = 5;
const MAX_STATUS_LIST_LENGTH = 500;
const COUNTED_STATUSES: Status[] = ['waiting', 'held', 'failed', 'outdated'];
const RETRACT_WARNING =
  'Retract deletes every copy of a post, immediately and permanently. The post in Telegram stays.';

export const HELP_REPLY: OutgoingMessage = {
  text: [
    'tgmirror sends an alert here when something needs your attention.',
    '/status shows the state of each account.',
    '/recent lists the last posts, each with a button that retracts its copies.',
    '/retract LINK deletes every copy of the post with that t.me link.',
    '/deletions lists the posts that may have been deleted in Telegram.',
    'Forward a post to the bot to see its status on each account.',
  ].join('\n'),
};

export function buildStatusReply(deps: AlertDeps): OutgoingMessage {
  const intake = deps.getIntakeState();
  const removals = deps.listMemberships().filter(({ isMember }) => !isMember);
  const inbox = deps.store.telegram.inbox.getCounts();
  const disk = deps.getDiskUsage();
  const accounts = deps.listAccounts();
  const deletionCount = deps.listPossibleDeletions().length;
  const statusLines = [
    intake.problem ? `⚠️ ${intake.problem}` : '✅ The bot is listening.',
    ...removals.map(({ name }) => `⚠️ ${describeBotRemoval(name)}`),
    ...deps.listProbeProblems().map(({ message }) => `⚠️ ${message}`),
    deletionCount > 0 && `⚠️ Possible deletions that await a decision: ${deletionCount}. /deletions lists them.`,
    intake.gap && `⚠️ ${intake.gap.message}`,
    inbox.parked > 0 && `⚠️ Updates that could not be read: ${inbox.parked}.`,
    disk?.low && `⚠️ The disk is nearly full: ${disk.free_mb} MB are free.`,
  ];
  const unhealthyFirst = accounts.toSorted((a, b) => Number(isHealthy(a)) - Number(isHealthy(b)));
  return {
    text: joinWithinMessageLimit([
      statusLines.filter(Boolean).join('\n'),
      ...unhealthyFirst.map((row) => describeAccount(row, deps.config.providers)),
    ]),
  };
}

const isHealthy = ({ state, publications }: AccountSummary): boolean =>
  state === 'active' && publications.held + publications.failed === 0;

function describeAccount(row: AccountSummary, providers: ProviderRegistry): string {
  const { account, provider, state, reason, publications, last_post_at: lastPostAt } = row;
  const counts = COUNTED_STATUSES.filter((status) => publications[status] > 0).map(
    (name) => `${publications[name]} ${name}`,
  );
  return [
    `${isHealthy(row) ? '✅' : '⚠️'} ${formatAccountLabel(account, providers.getAppearance(provider))}: ${state.replace('_', '-')}`,
    reason,
    [`${publications.published} published`, ...counts].join(', '),
    lastPostAt && `Last post: ${lastPostAt.slice(0, 16).replace('T', ' ')} UTC`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** A page of posts, newest first, whose source ids are below `before`. */
export function buildRecentPostsReply(deps: AlertDeps, before?: number): OutgoingMessage {
  const { reports, publications, accounts } = deps.store.social;
  const sources = reports.listRecentSources(RECENT_POST_COUNT + 1, before);
  const page = sources.slice(0, RECENT_POST_COUNT);
  const posts = page.map((source, index) => {
    const copies = publications.listBySource(source.id);
    const statuses = copies.map(({ accountId, status }) => `${accounts.get(accountId)?.name}: ${status}`);
    const label = `${index + 1}. ${formatPostExcerpt(source.post)}`;
    return {
      text: `${label} ${formatPostLink(source.post)}\n${truncateText(statuses.join(', '), MAX_STATUS_LIST_LENGTH)}`,
      buttons: copies.some(isRetractable) ? [[createPostButton(`Retract ${label}`, 'retract', source)]] : [],
    };
  });
  if (posts.length === 0) return { text: before ? 'There are no older posts.' : 'Nothing has been mirrored yet.' };
  const keyboard = posts.flatMap(({ buttons }) => buttons);
  const paragraphs = [...posts.map(({ text }) => text), ...(keyboard.length > 0 ? [RETRACT_WARNING] : [])];
  if (sources.length > page.length) keyboard.push([createButton('Older posts', 'recent', `${page.at(-1)?.id}`)]);
  return createMessage(paragraphs, keyboard);
}

/** The post's status on each account, with a button for each command that applies. */
export function buildPostReply(deps: AlertDeps, source: Source): OutgoingMessage {
  const copies = deps.store.social.publications.listBySource(source.id);
  const statuses = deps
    .listPublications(formatRef(source.chatId, source.messageId))
    .map(({ account, status, reason, urls }) => [`${account}: ${status}`, reason, urls[0]].filter(Boolean).join('\n'));
  const paragraphs = [`${formatPostExcerpt(source.post)} ${formatPostLink(source.post)}`, ...statuses];
  const recommended = copies.flatMap(getRecommendedCommands);
  const possibleDeletion = deps.listPossibleDeletions().find((deletion) => deletion.source.id === source.id);
  const canRetract = copies.some(isRetractable);
  if (possibleDeletion) paragraphs.push(`It may have been deleted in Telegram. ${possibleDeletion.reason}`);
  if (canRetract) paragraphs.push(RETRACT_WARNING);
  const buttons = [
    recommended.includes('retry') && createPostButton('Retry', 'retry', source),
    recommended.includes('replace') && createPostButton('Replace', 'replace', source),
    possibleDeletion && createPostButton('Keep', 'keep', source),
    canRetract && createPostButton('Retract', 'retract', source),
  ];
  return createMessage(
    paragraphs,
    buttons.flatMap((button) => (button ? [[button]] : [])),
  );
}

export function buildRetractionReply(deps: AlertDeps, ref: string, rows: RetractionResult[]): OutgoingMessage {
  const post = deps.store.social.sources.find(getSourceKey(deps.getStoredMessage(ref)))?.post;
  const label = post ? formatPostExcerpt(post) : ref;
  const remaining = rows.filter(({ status }) => status !== 'retracted');
  if (remaining.length === 0)
    return { text: `✅ Retracted ${label} from ${rows.map(({ account }) => account).join(', ')}.` };
  const copies = remaining.map(({ account, status, reason }) => `${account}: ${status}. ${reason}`);
  return { text: joinWithinMessageLimit([`⚠️ Not every copy of ${label} is deleted yet.`, ...copies]) };
}
