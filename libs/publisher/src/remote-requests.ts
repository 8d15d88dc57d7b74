import type { Logger } from '@tgmirror/base';
import { type Outcome, type ProviderWriteResult, type RemotePost, toSuccess } from '@tgmirror/provider-sdk';
import {
  type Attempt,
  classifyMatches,
  classifyScanFailure,
  getScanStart,
  type LookUpPostsAction,
  listOpenWrites,
  type PostLookup,
  type PublishTask,
  type ReadBackResult,
  type RemoteWrite,
} from '@tgmirror/publication';
import { formatRef } from '@tgmirror/telegram';
import type { PublishSession } from './publish-session.ts';

export async function sendWrite(
  { provider, canSend }: PublishSession,
  write: RemoteWrite,
): Promise<Outcome<ProviderWriteResult>> {
  if (write.op === 'create') return provider.create(write.draft, canSend);
  if (write.op === 'edit') return provider.edit(write.previous, write.draft, canSend);
  const outcome = await provider.remove(write.previous, canSend);
  return outcome.kind === 'done' ? toSuccess({ remotePost: write.previous }) : outcome;
}

export async function lookUpPosts({ provider }: PublishSession, { posts }: LookUpPostsAction): Promise<PostLookup> {
  for (const { index, remotePost } of posts) {
    const outcome = await provider.locatePost(remotePost.url);
    if (outcome.kind === 'refused' && outcome.cause === 'gone') return { kind: 'missing', index };
    if (outcome.kind !== 'done') return { kind: 'failed', failure: outcome };
  }
  return { kind: 'found' };
}

/** Searches the network once for the post that `attempt` would have created or edited. */
export async function findRemotePost(
  session: PublishSession,
  task: PublishTask,
  attempt: Attempt,
): Promise<ReadBackResult> {
  const { store, claim, provider } = session;
  await session.writeBuffer.flush();
  const { attempts } = await store.lookUpRemoteIds(claim.lease, []);
  const openWrites = listOpenWrites(attempt, attempts);
  const scan = await provider.findMatches(openWrites, getScanStart(task, attempt));
  if (scan.kind !== 'done') return classifyScanFailure(attempt, scan);
  const remoteIds = scan.value.map((match) => match.remotePost.id);
  const owners = await store.lookUpRemoteIds(claim.lease, remoteIds);
  return classifyMatches(scan.value, openWrites, owners, session.createTaskContext(task));
}

export async function deleteDuplicate(
  { provider, canSend }: PublishSession,
  task: PublishTask,
  remotePost: RemotePost,
  log: Logger,
): Promise<Outcome<void>> {
  const outcome = await provider.remove(remotePost, canSend);
  const fields = { ref: formatRef(task.post.chatId, task.messageId), url: remotePost.url };
  if (outcome.kind === 'done') log.info(fields, 'duplicate post deleted, or already absent');
  else log.warn({ ...fields, reason: outcome.reason }, 'duplicate post could not be deleted');
  return outcome;
}
