import { UserError } from '@tgmirror/base';
import { expect } from 'vitest';
import type { AuthoredSource } from './author.ts';
import type { FaultInjector } from './fault-injector.ts';
import type { Fleet } from './fleet.ts';

/** X's own error texts for the only rejections that a script can cause. */
export const X_REJECTION_PATTERN = /duplicate content|no edits remaining/;

/** A resend would be rejected again, so the publication stays held. */
export const isPermanentlyRejected = (reason: string | null): boolean => X_REJECTION_PATTERN.test(reason ?? '');

/** The URL is linked to another publication (`conflict`), or its post is deleted (`refused`). */
const WRONG_URL_CODES = ['conflict', 'refused'];

/** Resolves each held publication: with a URL that its reason suggests, or otherwise with a resend. */
export async function resolveHeldPublications(fleet: Fleet, injector: FaultInjector): Promise<void> {
  await fleet.runFor(0);
  for (const { ref, account, cause, reason } of (await fleet.call('publications.list', { status: 'held' })).reverse()) {
    if (cause === 'possibly-deleted' || isPermanentlyRejected(reason) || !fleet.isAccountFree(account)) continue;
    const urls = reason?.match(/https?:\/\/\S+/g) ?? [];
    for (const choice of [...urls.map((url) => ({ url })), { resend: true }]) {
      try {
        await fleet.runWithoutStalls(() => fleet.call('publications.resolve', { ref, account, ...choice }));
        injector.countEvent('resolve');
        break;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        // Any other failure is retried in the next round.
        if (!WRONG_URL_CODES.includes(error.code)) break;
      }
    }
  }
}

/** Confirms each possible deletion whose post is deleted, and dismisses the others. */
export async function decideDeletions(fleet: Fleet, injector: FaultInjector, sources: AuthoredSource[]): Promise<void> {
  await fleet.runFor(0);
  for (const { ref, cause } of await fleet.call('deletions.list')) {
    if (!fleet.areAccountsFree()) return;
    const source = sources.find((candidate) => candidate.ref === ref);
    const operation = source.isDeleted ? 'deletions.confirm' : 'deletions.dismiss';
    source.isKept = !source.isDeleted;
    injector.countEvent(`${operation} ${cause}`);
    // A worker's probe can find the post again meanwhile, which withdraws the question.
    await fleet
      .runWithoutStalls(() => fleet.call(operation, { ref }))
      .catch((error) => expect(error).toMatchObject({ code: 'conflict' }));
  }
}
