import { UserError } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import { getMirrorableMessage, parseUpdate } from '@tgmirror/ingest';
import { toPlanOptions } from '@tgmirror/planning';
import { getAccountConfig } from '@tgmirror/publisher';
import { type ActionResult, type JobData, parseJobData } from '@tgmirror/queue';
import { compareMessageVersions, type MirrorRequest, type Publication } from '@tgmirror/store';
import { getSourceKey, type Message, type Update } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { listMessagePublications } from './lookup.ts';
import { explainMissingPublications } from './publications.ts';
import { toActionResult, toPublicationRow } from './views.ts';

export type MessageSubmission = JobData<'mirror_telegram_message'>;

/** Runs after the publications are committed and before the result is built. */
export type AfterCommit = (publications: Publication[]) => Promise<unknown>;

/** The names of the configured accounts on `provider`, or only `account` if it is given. */
export function listProviderAccounts({ config }: OperationContext, provider: ProviderName, account?: string): string[] {
  if (account === undefined)
    return Object.keys(config.accounts).filter((name) => config.accounts[name]?.provider === provider);
  const actual = getAccountConfig(config.accounts, account).provider;
  if (actual === provider) return [account];
  throw new UserError('invalid', `account: "${account}" is on ${actual}, not on ${provider}.`);
}

/** Handles a producer's job. Resolves when the work is committed, which may be before it is published. */
export function submitProducerJob(
  context: OperationContext,
  provider: ProviderName,
  data: unknown,
): Promise<ActionResult> {
  return submitMessage(context, provider, parseJobData('mirror_telegram_message', data), 'job');
}

/** Stores one message, and plans it for the accounts on `provider` regardless of its age. */
export async function submitMessage(
  context: OperationContext,
  provider: ProviderName,
  input: MessageSubmission,
  source: string,
  afterCommit?: AfterCommit,
): Promise<ActionResult> {
  const { store, ingester, mirroring } = context;
  const action = `${provider}.mirror_telegram_message`;
  const names = listProviderAccounts(context, provider, input.account);
  const update = parseSubmittedUpdate(input);
  const mirrorable = getMirrorableMessage(update);
  if (!mirrorable)
    return { ...toActionResult(action, []), reason: 'The update contains no message that can be mirrored.' };

  const { message, isEdit } = mirrorable;
  const request: MirrorRequest = {
    via: 'handover',
    provider,
    account: input.account,
    mediaRequired: input.media_required,
  };
  const isSelected = ({ accountId }: Publication): boolean =>
    input.account !== undefined || names.includes(store.social.accounts.get(accountId)?.name ?? '');
  const listSelected = (): Publication[] => listMessagePublications(context, message, input.account).filter(isSelected);
  const buildResult = (rows: PublicationRow[]): ActionResult => {
    const key = getSourceKey(message);
    const explained = rows.length > 0 ? rows : explainMissingPublications(context, message, names);
    const actionResult = toActionResult(action, explained, store.social.sources.find(key) ?? { key, version: null });
    return names.length > 0
      ? actionResult
      : { ...actionResult, reason: `The configuration has no ${provider} account.` };
  };

  if (input.dry_run) {
    return store.runAndRollBack((transaction) => {
      const targets = mirroring.routing.resolveTargets(transaction, message.chat, request);
      if (targets.length > 0)
        mirroring.planner.planSource(
          transaction,
          mergeWithStoredParts(context, message),
          targets,
          toPlanOptions(request, isEdit),
        );
      return toDryRunResult(buildResult(listSelected().map((publication) => toPublicationRow(context, publication))));
    });
  }
  // Without deterministic ids, a stateless edit would create a second post or be treated as a repeat.
  const { deterministicIds } = context.config.providers.get(provider).capabilities;
  if (isEdit && store.db.sqlite.memory && !deterministicIds && listSelected().length === 0) {
    throw new UserError(
      'conflict',
      'A stateless call cannot edit, because the id of the published copy is not stored. Use a data directory.',
    );
  }
  await ingester.accept([update], { source, mirror: request });
  await afterCommit?.(listSelected());
  return buildResult(listSelected().map((publication) => toPublicationRow(context, publication)));
}

export function toDryRunResult(result: ActionResult): ActionResult {
  if (result.status !== 'waiting') return result;
  return { ...result, status: 'dry_run', reason: 'The post would be published. Nothing was stored or sent.' };
}

/** The stored messages of the same post, with `message` replacing its stored version unless that is newer. */
export function mergeWithStoredParts({ mirroring }: OperationContext, message: Message): Message[] {
  const isKept = (part: Message): boolean =>
    part.message_id !== message.message_id || compareMessageVersions(part, message) > 0;
  const kept = mirroring.planner.loadSourceMessages(message).filter(isKept);
  return kept.some((part) => part.message_id === message.message_id) ? kept : [...kept, message];
}

function parseSubmittedUpdate({ update, message }: MessageSubmission): Update {
  const field = update ? 'update' : 'message';
  try {
    if (message && !('message_id' in message)) throw new UserError('invalid', 'message_id: missing');
    return parseUpdate(update ?? message);
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `${field}: ${error.message}`) : error;
  }
}
