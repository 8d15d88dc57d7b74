import { type ErrorCode, UserError } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import type { ActionResult } from '@tgmirror/queue';
import type { Publication, Source, Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { ActionInput } from '../contracts/actions.ts';
import { publishAndWait } from './publish-inline.ts';
import { listProviderAccounts, submitMessage, toDryRunResult } from './submit-message.ts';
import { toActionResult, toPublicationRow } from './views.ts';

export async function mirrorMessage(
  context: OperationContext,
  provider: ProviderName,
  input: ActionInput<'mirror_telegram_message'>,
): Promise<ActionResult> {
  let processed: Publication[] = [];
  const result = await submitMessage(context, provider, input, 'action', async (publications) => {
    processed = await publishAndWait(context, publications);
  });
  return throwIfPublishFailed(context, processed, result);
}

export async function flushMediaGroups(
  context: OperationContext,
  provider: ProviderName,
  { dry_run, force }: ActionInput<'flush_due_media_groups'>,
): Promise<ActionResult> {
  const action = `${provider}.flush_due_media_groups`;
  const { store, mirroring } = context;
  const { planner } = mirroring;
  const flushAlbums = (transaction: Transaction): { sources: Source[]; publications: Publication[] } => {
    const albums = force ? store.social.albums.listDueAlbums(Number.MAX_SAFE_INTEGER) : planner.listFlushableAlbums();
    const sources = albums.flatMap((album) => planner.flushAlbum(transaction, album, provider) ?? []);
    const ids = listProviderAccounts(context, provider).map((name) => store.social.accounts.findIdByName(name));
    const all = sources.flatMap(({ id }) => store.social.publications.listBySource(id));
    return { sources, publications: all.filter(({ accountId }) => ids.includes(accountId)) };
  };
  const buildResult = ({ sources, publications }: ReturnType<typeof flushAlbums>): ActionResult => {
    const rows = publications.map((publication) => toPublicationRow(context, publication));
    const actionResult = toActionResult(action, rows, sources.length === 1 ? sources[0] : undefined);
    return rows.length > 0 ? actionResult : { ...actionResult, reason: 'No album is due.' };
  };

  if (dry_run) return store.runAndRollBack((transaction) => toDryRunResult(buildResult(flushAlbums(transaction))));
  const { sources, publications } = await mirroring.write(flushAlbums);
  const processed = await publishAndWait(context, publications);
  return throwIfPublishFailed(context, processed, buildResult({ sources, publications: processed }));
}

/**
 * Throws if any of `publications` has a provider error, with `result` in the error's details. Otherwise returns
 * `result`.
 */
function throwIfPublishFailed(
  context: OperationContext,
  publications: Publication[],
  result: ActionResult,
): ActionResult {
  for (const publication of publications) {
    const code = getPublishErrorCode(context, publication);
    if (!code) continue;
    const { account, reason, retry_at } = toPublicationRow(context, publication);
    throw new UserError(code, `${account}: ${reason}`, { ...result, retry_at });
  }
  return result;
}

function getPublishErrorCode(
  { store, clock }: OperationContext,
  { status, accountId, attempt, failureCount }: Publication,
): ErrorCode | undefined {
  if (status === 'failed') return 'refused';
  if (status === 'held') return 'unknown_outcome';
  if (status !== 'waiting') return undefined;
  const account = store.social.accounts.get(accountId);
  const backoffKind = account && account.backoffUntil > clock.now() ? account.backoffKind : null;
  if (account?.pausedBy === 'network') return 'refused';
  if (backoffKind === 'rate-limit') return 'rate_limited';
  if (attempt) return 'unknown_outcome';
  return backoffKind || failureCount > 0 ? 'unavailable' : undefined;
}
