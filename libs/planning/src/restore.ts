import type { Clock } from '@tgmirror/base';
import { applyEvent, CORRECTION_WINDOW_MS, type PublicationEvent, UNFINISHED_STATUSES } from '@tgmirror/publication';
import { type Publication, type ReplacedDatabase, replaceDatabase, type Transaction } from '@tgmirror/store';

/**
 * Replaces the database at `path` with the backup `file`. Resolves to the number of publications that it held, and the
 * new path of the previous database.
 */
export async function restoreDatabase(
  file: string,
  path: string,
  clock: Clock,
): Promise<{ held: number; replaced: string | null }> {
  const { result, replaced } = await replaceDatabase(file, path, clock, prepareBackup);
  return { held: result, replaced };
}

/** A backup has no record of what was published after it, so no earlier post may be published automatically. */
function prepareBackup(transaction: Transaction, replaced: ReplacedDatabase): number {
  const { leases, social, clock } = transaction;
  const backupTime = social.restores.getLastActivityTime();
  const unfinished = UNFINISHED_STATUSES.flatMap((status) => social.publications.listMatching({ status }));
  leases.invalidateAll();
  social.restores.addGap({ since: backupTime - CORRECTION_WINDOW_MS, until: clock.now() });
  for (const album of social.albums.listDueAlbums(Number.MAX_SAFE_INTEGER)) {
    social.albums.save({ ...album, onlyEdits: true });
  }
  for (const publication of unfinished) storeEvent(transaction, publication, 'database-restored');
  markChangedPublications(transaction, replaced, backupTime);
  return unfinished.length;
}

/**
 * Marks the finished publications that changed after the backup, and repeats their retractions. If the replaced
 * database cannot tell which did, every publication that was recent at `backupTime` may have.
 */
function markChangedPublications(transaction: Transaction, replaced: ReplacedDatabase, backupTime: number): void {
  const { publications, restores } = transaction.social;
  const laterVersions = replaced.listPublicationVersions(backupTime);
  if (!laterVersions) {
    for (const id of restores.listPublishedIds(backupTime - CORRECTION_WINDOW_MS)) {
      storeEvent(transaction, publications.get(id), 'changed-after-backup');
    }
    return;
  }
  for (const { sourceId, accountId, rowVersion, status, intent } of laterVersions) {
    const sourcePublications = publications.listBySource(sourceId);
    const publication = sourcePublications.find((row) => row.accountId === accountId);
    if (!publication) {
      // The backup has no row for this account, so the source's other rows carry the doubt.
      const hasCopy = status !== 'skipped' && status !== 'retracted';
      for (const other of hasCopy ? sourcePublications : []) storeEvent(transaction, other, 'changed-after-backup');
      continue;
    }
    const isChanged = rowVersion > publication.rowVersion && status !== 'retracted';
    if (isChanged) storeEvent(transaction, publication, 'changed-after-backup');
    if (intent === 'retract') storeEvent(transaction, publications.get(publication.id), 'retracted-after-backup');
  }
}

function storeEvent(
  { social, clock }: Transaction,
  publication: Publication | undefined,
  event: PublicationEvent,
): void {
  if (publication) social.publications.update(publication, applyEvent(publication, event, clock.now()));
}
