import { checkTarget, listDuePublications, type PublishTarget, type Routing, selectStyle } from '@tgmirror/planning';
import { describeParent, EMPTY_REMOTE_STATE, getPacing, type PublishTask } from '@tgmirror/publication';
import type { LoadOptions } from '@tgmirror/publisher';
import type { Publication, PublicationWithSource, SocialReader } from '@tgmirror/store';

/** For a session whose rate is not known yet. */
const FIRST_BATCH_SIZE = 16;
const MAX_BATCH_SIZE = 64;

/** Loads the next batch of the account's due tasks. A due late write comes first, in a batch of its own. */
export function loadPublishTasks(
  social: SocialReader,
  routing: Routing,
  accountId: number,
  now: number,
  { deferred = [], limit = FIRST_BATCH_SIZE }: LoadOptions = {},
): PublishTask[] {
  const targetsByChat = new Map<number, PublishTarget>();

  function toTask(row: PublicationWithSource): PublishTask {
    const { post, chatId, replyToKey, remoteState } = row;
    const target = targetsByChat.getOrInsertComputed(chatId, () => routing.getTarget(chatId, accountId));
    return {
      id: row.id,
      rowVersion: row.rowVersion,
      sourceId: row.sourceId,
      sourceKey: row.sourceKey,
      messageId: row.messageId,
      status: row.status,
      intent: row.intent,
      retraction: row.retraction,
      track: row.track,
      revision: row.revision,
      failureCount: row.failureCount,
      waitingSince: row.waitingSince,
      backdate: row.backdate,
      isDirect: row.isDirect,
      mayHaveUnrecordedCopy: row.mayHaveUnrecordedCopy,
      attempt: row.attempt,
      post,
      style: selectStyle(post, target, row.mediaRequired),
      routeCheck: checkTarget(post, target, row.isDirect),
      remoteState: remoteState ?? EMPTY_REMOTE_STATE,
      ...(remoteState?.pendingEdit && { hasReplies: social.publications.hasReplies(row) }),
      ...(replyToKey && describeParent(findPublication(social, replyToKey, accountId))),
    };
  }

  const loadTasks = (ids: number[]): PublishTask[] =>
    ids.length > 0 ? social.publications.listWithSources(ids).map(toTask) : [];
  const deferredIds = deferred.flatMap(({ id, rowVersion }) =>
    social.publications.get(id)?.rowVersion === rowVersion ? id : [],
  );
  const row = social.attempts.findDueLateWrite(accountId, now);
  if (!row) {
    const due = listDuePublications(social, accountId, now, Math.min(limit, MAX_BATCH_SIZE), deferredIds);
    return addPacing(social, accountId, loadTasks(due.map(({ id }) => id)));
  }
  const isRecorded = social.attempts.findPublicationId(accountId, row.lateWrite.copy.id) !== undefined;
  return loadTasks([row.publicationId]).map((task) => ({
    ...task,
    lateWrite: { ...row.lateWrite, id: row.id, isRecorded },
  }));
}

function findPublication(social: SocialReader, sourceKey: string, accountId: number): Publication | undefined {
  const source = social.sources.find(sourceKey);
  return source && social.publications.listBySource(source.id).find((other) => other.accountId === accountId);
}

/** Ends the batch at its first paced task, because publishing that one changes when the next may be sent. */
function addPacing(social: SocialReader, accountId: number, tasks: PublishTask[]): PublishTask[] {
  for (const [index, task] of tasks.entries()) {
    const pacing = getPacing(task, task.style, () => social.accounts.get(accountId));
    if (pacing) return [...tasks.slice(0, index), { ...task, pacing }];
  }
  return tasks;
}
