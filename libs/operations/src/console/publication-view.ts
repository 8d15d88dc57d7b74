import { toIsoTime } from '@tgmirror/base';
import {
  type CommandName,
  getRecommendedCommands,
  isDismissible,
  isDueTimeInReason,
  isMissingMedia,
  isRetractable,
  needsOperator,
} from '@tgmirror/publication';
import type { Publication } from '@tgmirror/store';
import type { PublicationRow } from '../contracts/publications.ts';
import { toPublicationRow } from '../mirroring/views.ts';
import { getProviderLabel } from './accounts.ts';
import { describeCause, simplifyReason } from './reasons.ts';
import type { PublicationView, Remedy } from './schemas.ts';
import type { ViewContext } from './view-context.ts';

/** The button for each recommended command. The `resolve` dialog also offers `resend` and `drop`. */
const REMEDY_BY_COMMAND: Partial<Record<CommandName, Remedy>> = {
  replace: 'replace',
  retract: 'abandon',
  release: 'release',
  drop: 'drop',
};

export function toPublicationView(context: ViewContext, publication: Publication): PublicationView {
  const row = toPublicationRow(context, publication);
  // A time other than `dueAt` is the end of the account's suspension, which the reason states too.
  const showsRetryTime = row.retry_at === toIsoTime(publication.dueAt) && !isDueTimeInReason(publication.cause);
  const hasProblem = needsOperator(publication) || (isMissingMedia(publication) && publication.reason !== null);
  const isDismissed = isDismissible(publication) && (publication.dismissedAt ?? 0) >= publication.changedAt;
  const offersDismissal = hasProblem && isDismissible(publication) && !isDismissed;
  return {
    ...toReadOnlyView(context, row),
    reason: describePublication(context, publication, row),
    retry_at: showsRetryTime ? row.retry_at : null,
    needs_attention: (hasProblem && !isDismissed) || isRetractionPending(publication),
    retractable: isRetractable(publication),
    remedies: [...listRemedies(publication), ...(offersDismissal ? (['dismiss'] as const) : [])],
  };
}

/** The view of `row` without buttons, which suffices for an account that has no publication of the post. */
export function toReadOnlyView(context: ViewContext, row: PublicationRow): PublicationView {
  const { account, status, urls, retry_at } = row;
  const label = context.getAccountLabel(row);
  const reason = row.reason && simplifyReason(context, row.reason);
  return { account, label, status, reason, urls, retry_at, needs_attention: false, retractable: false, remedies: [] };
}

const isRetractionPending = ({ intent, status }: Publication): boolean =>
  intent === 'retract' && status !== 'retracted';

function describePublication(context: ViewContext, publication: Publication, row: PublicationRow): string | null {
  // A waiting row's reason is its account's or its queue's, if one of them is what it waits for.
  const waitReason = row.status === 'waiting' && !row.reason?.endsWith(publication.reason ?? '\n') ? row.reason : null;
  if (waitReason) return simplifyReason(context, waitReason);
  const text = describeCause(context, publication, getProviderLabel(context, row.provider));
  return isRetractionPending(publication) ? `A copy may still be public. ${text}` : text;
}

function listRemedies(publication: Publication): Remedy[] {
  // The post's own buttons decide a possible deletion.
  if (publication.cause === 'possibly-deleted') return [];
  const commands = getRecommendedCommands(publication);
  if (commands.includes('link')) return ['resolve'];
  const retryRemedy =
    publication.status === 'published' ? 'retry-media' : publication.cause === 'max-age' ? 'send' : 'retry';
  return commands.flatMap((command) => (command === 'retry' ? retryRemedy : (REMEDY_BY_COMMAND[command] ?? [])));
}
