import { toIsoTime } from '@tgmirror/base';
import { formatReason, getRemoteUrls } from '@tgmirror/publication';
import type { ActionResult, PublicationResult } from '@tgmirror/queue';
import type { Account, Publication, Source } from '@tgmirror/store';
import { formatRef } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { describeMirrorQueuePause } from '../queue-status.ts';

/** Why the account cannot publish now, or undefined if it can. */
export function describeAccountSuspension(
  { config, store, clock }: OperationContext,
  account: Account,
): string | undefined {
  const isBoundName = (name: string): boolean =>
    Object.hasOwn(config.accounts, name) && store.social.accounts.findIdByName(name) === account.id;
  const isConfigured = isBoundName(account.name) || Object.keys(config.accounts).some(isBoundName);
  if (!isConfigured) return 'The account is no longer in the configuration.';
  if (account.pausedBy) return `The account is paused. ${account.pauseReason ?? ''}`.trim();
  if (account.backoffUntil <= clock.now()) return undefined;
  const state = account.backoffKind === 'rate-limit' ? 'rate-limited' : 'backing off';
  return `The account is ${state} until ${toIsoTime(account.backoffUntil)}. ${account.backoffReason}`;
}

export function toPublicationRow(context: OperationContext, publication: Publication): PublicationRow {
  const { id, status, cause, revision, remoteState } = publication;
  const account = context.store.social.accounts.get(publication.accountId);
  if (!account) throw new Error(`publication ${id} has no account`);
  const isWaiting = status === 'waiting';
  const retryAt = Math.max(publication.dueAt, account.backoffUntil);
  const reason = isWaiting ? describeWaitReason(context, publication, account) : formatReason(publication);
  const isRetractionUnconfirmed = publication.intent === 'retract' && status !== 'retracted';
  return {
    ref: formatRef(publication.chatId, publication.messageId),
    account: account.name,
    provider: account.provider,
    status,
    reason: isRetractionUnconfirmed ? `A copy may still be public. ${reason}` : reason,
    urls: getRemoteUrls(remoteState),
    id,
    cause,
    revision,
    changed_at: toIsoTime(publication.changedAt),
    retry_at: isWaiting && retryAt > context.clock.now() ? toIsoTime(retryAt) : null,
    media_omissions: (remoteState?.omissions ?? []).map(({ what, reason }) => ({ what, reason })),
  };
}

/** A row for a post that has no publication on the account. */
export function createPlaceholderRow(row: Omit<PublicationResult, 'urls'>): PublicationRow {
  return {
    ...row,
    urls: [],
    id: null,
    cause: null,
    revision: 0,
    changed_at: null,
    retry_at: null,
    media_omissions: [],
  };
}

function describeWaitReason(context: OperationContext, publication: Publication, account: Account): string {
  const { track, chatId, messageId } = publication;
  const reason =
    describeAccountSuspension(context, account) ??
    describeMirrorQueuePause(context, account.provider) ??
    publication.reason;
  if (reason) return reason;
  const head =
    track === 'upkeep' ? undefined : context.store.social.waitingPublications.findHead(account.id, track, chatId);
  if (!head || head.messageId >= messageId) return 'The post is next in the queue.';
  return `The post is queued behind ${formatRef(chatId, head.messageId)}. ${head.reason ?? ''}`.trim();
}

/** Most severe first. */
const STATUSES_BY_SEVERITY = ['failed', 'held', 'waiting', 'outdated', 'published', 'retracted', 'skipped'] as const;

/** Builds the result of an action. Its status and reason are those of the most severe row. */
export function toActionResult(
  action: string,
  rows: PublicationRow[],
  source?: Pick<Source, 'key' | 'version'>,
): ActionResult {
  const [mostSevere] = rows.toSorted(
    (a, b) => STATUSES_BY_SEVERITY.indexOf(a.status) - STATUSES_BY_SEVERITY.indexOf(b.status),
  );
  return {
    action,
    status: mostSevere?.status ?? 'skipped',
    reason: mostSevere?.reason ?? null,
    source_key: source?.key ?? null,
    source_version: source?.version ?? null,
    publications: rows.map(({ ref, account, provider, status, reason, urls }) => ({
      ref,
      account,
      provider,
      status,
      reason,
      urls,
    })),
    media_omissions: rows.flatMap(({ account, media_omissions }) =>
      media_omissions.map((omission) => ({ account, ...omission })),
    ),
  };
}
