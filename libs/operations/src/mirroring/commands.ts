import { UserError } from '@tgmirror/base';
import { applyCommand, type Command } from '@tgmirror/publication';
import type { Publication, Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { resolveRef } from '../projection/resolve.ts';
import { getMirroredMessage, listMessagePublications, resolveAccountIds } from './lookup.ts';
import { publishAndWait } from './publish-inline.ts';
import { toPublicationRow } from './views.ts';

/**
 * Applies `command` to the publications of `input.ref` that accept it, then publishes them. `requirement` describes
 * such a publication, for the error if there is none. `onApplied` runs in the same transaction.
 */
export async function runPublicationCommand(
  context: OperationContext,
  input: { ref: string; account?: string },
  requirement: string,
  command: Command,
  onApplied?: (transaction: Transaction, publication: Publication) => void,
): Promise<PublicationRow[]> {
  const { mirroring, clock } = context;
  const changed = await mirroring.write((transaction) => {
    const all = listMessagePublications(context, getMirroredMessage(context, input.ref), input.account);
    const accepted = all.filter((publication) =>
      mirroring.planner.updatePublication(transaction, publication, applyCommand(publication, command, clock.now())),
    );
    for (const publication of accepted) onApplied?.(transaction, publication);
    if (accepted.length > 0) return accepted;
    throw createCommandConflict(context, input.ref, requirement, all);
  });
  return (await publishAndWait(context, changed)).map((publication) => toPublicationRow(context, publication));
}

/** The error for a command that none of the `publications` of `ref` accepts. */
export function createCommandConflict(
  context: OperationContext,
  ref: string,
  requirement: string,
  publications: Publication[],
): UserError {
  const statuses = publications
    .map((publication) => toPublicationRow(context, publication))
    .map((row) => `${row.account}: ${row.status}`);
  return new UserError('conflict', `${ref} has no ${requirement} (${statuses.join(', ') || 'it was not mirrored'}).`);
}

export function retryPost(
  context: OperationContext,
  input: ParsedInput<'publications.retry'>,
): Promise<OperationResult<'publications.retry'>> {
  return runPublicationCommand(context, input, 'failed publication; one held with an unknown outcome needs `resolve`', {
    name: 'retry',
  });
}

export function replacePost(
  context: OperationContext,
  input: ParsedInput<'publications.replace'>,
): Promise<OperationResult<'publications.replace'>> {
  return runPublicationCommand(context, input, 'outdated copy', { name: 'replace' });
}

export async function retractPost(
  context: OperationContext,
  input: ParsedInput<'publications.retract'>,
): Promise<PublicationRow[]> {
  const { store, mirroring, clock } = context;
  const publications = await mirroring.write((transaction) => {
    assertStoredAfterRestore(context, input.ref);
    const message = getMirroredMessage(context, input.ref);
    const { chat, media_group_id: mediaGroupId } = message;
    // An album in its debounce period has no publication yet that could record the retraction.
    const album = mediaGroupId && store.social.albums.find({ chatId: chat.id, mediaGroupId });
    if (album) mirroring.planner.flushAlbum(transaction, album);
    const all = listMessagePublications(context, message, input.account);
    if (all.length === 0) throw new UserError('conflict', `${input.ref} has no copy to retract: it was not mirrored.`);
    for (const publication of all) {
      mirroring.planner.updatePublication(
        transaction,
        publication,
        applyCommand(publication, { name: 'retract' }, clock.now()),
      );
    }
    return all;
  });
  return (await publishAndWait(context, publications)).map((publication) => toPublicationRow(context, publication));
}

/** After a restore, a post that is not stored may have been published, so the error must not say that it has no copy. */
function assertStoredAfterRestore(context: OperationContext, ref: string): void {
  const { telegram, social } = context.store;
  if (social.restores.listGaps().length === 0) return;
  const { chatId, messageId } = resolveRef(context, ref);
  if (telegram.messages.find(chatId, messageId) || social.sources.findByMessage(chatId, messageId)) return;
  throw new UserError(
    'not_found',
    `${ref} is not stored. If it was published after the backup that was restored, a copy may still be public: ` +
      'delete it on each network.',
  );
}

export function releaseHeldPosts(
  context: OperationContext,
  { account, drop }: ParsedInput<'publications.release'>,
): Promise<OperationResult<'publications.release'>> {
  return context.mirroring.write((transaction) => {
    const { social } = context.store;
    const now = context.clock.now();
    const ids = account === undefined ? undefined : resolveAccountIds(context, account);
    const stale = social.publications
      .listMatching({ status: 'held', cause: 'max-age' })
      .filter(({ accountId }) => ids?.includes(accountId) ?? true);
    for (const publication of stale) {
      const transition = applyCommand(publication, { name: drop ? 'discard' : 'release' }, now);
      context.mirroring.planner.updatePublication(transaction, publication, transition);
    }
    return { released: drop ? 0 : stale.length, dropped: drop ? stale.length : 0 };
  });
}
