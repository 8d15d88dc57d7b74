import type { Post } from '@tgmirror/post';
import type { PublicationFields } from './publication.ts';
import { createConfirmedUpdate, createStatusUpdate, type StatusUpdate } from './status.ts';

const RESTORED_REASON = 'The database was restored from a backup, which lacks what was published after it.';
const ERASED_REASON = 'A copy may be unrecorded, and cannot be searched for, because the stored post was erased.';
const ADVICE =
  'Give the URL of any copy that remains to have it deleted, or drop the post to confirm that there is none.';

type RetractionFields = Pick<PublicationFields, 'retraction' | 'mayHaveUnrecordedCopy'> & {
  post?: Pick<Post, 'isErased'>;
};

/** The status of a retraction that has deleted every recorded copy. */
export function completeRetraction({ retraction, mayHaveUnrecordedCopy, post }: RetractionFields): StatusUpdate {
  return mayHaveUnrecordedCopy
    ? createStatusUpdate('held', 'restored', `${post?.isErased ? ERASED_REASON : RESTORED_REASON} ${ADVICE}`)
    : createConfirmedUpdate('retracted', retraction);
}

/**
 * The reason for the retraction of a source with `publications`, if it covered every account that the source had at
 * the time. Such a retraction also covers each account that is added later.
 */
export function findSourceRetraction(
  publications: readonly (PublicationFields & { createdAt: number; changedAt: number })[],
): string | undefined {
  const retracted = publications.filter(({ intent }) => intent === 'retract');
  if (retracted.length === 0) return undefined;
  const retractedAt = Math.min(...retracted.map(({ changedAt }) => changedAt));
  const isComplete = publications.every(({ intent, createdAt }) => intent === 'retract' || createdAt > retractedAt);
  return isComplete ? (retracted[0]?.retraction ?? 'The post was retracted.') : undefined;
}
