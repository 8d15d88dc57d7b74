import { computeContentHash, extendContentHash, type Format } from '@tgmirror/post';
import {
  computeDesiredState,
  type DesiredState,
  describeEmptyPost,
  EMPTY_REMOTE_STATE,
  type PublishTask,
  type RemoteState,
  UNFINISHED_STATUSES,
} from '@tgmirror/publication';
import type { Publication } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import { addTransformResult } from './transformed-state.ts';

/**
 * Returns the whole thread that the publisher would send now. For a finished publication, that is what an edit would
 * give. Like the publisher, it falls back from each file that cannot be downloaded to the next rendition.
 */
export async function predictDesiredState(
  context: OperationContext,
  account: string,
  { post, style }: Pick<PublishTask, 'post' | 'style'>,
  format: Format,
  publication: Publication | undefined,
): Promise<DesiredState | { reason: string | null }> {
  const { clock, predictMediaFailure } = context;
  const isUnfinished = publication !== undefined && UNFINISHED_STATUSES.includes(publication.status);
  const extraContent = context.config.accounts[account]?.definition.capabilities.extraContent;
  const isSameContent = publication?.contentHash === extendContentHash(computeContentHash(post), post, extraContent);
  const isCurrent = isUnfinished && isSameContent;
  const task = {
    post,
    style,
    revision: publication?.revision ?? 1,
    intent: isCurrent ? publication.intent : 'replace',
  };
  const { parts, postedAt, renderInputs, maxImages, unavailable } = publication?.remoteState ?? EMPTY_REMOTE_STATE;
  const transformed = isSameContent ? publication.remoteState?.transformed : undefined;
  const storedState = { ...EMPTY_REMOTE_STATE, parts, postedAt, renderInputs, maxImages, unavailable, transformed };
  const transformedState = await addTransformResult(context, account, task, storedState, format);
  if ('reason' in transformedState) return transformedState;
  let remoteState: RemoteState = transformedState;
  for (;;) {
    const desired = computeDesiredState(task, remoteState, format, clock.now());
    if (!('parts' in desired)) return desired;
    if (desired.parts.length === 0) return { reason: describeEmptyPost(desired.omissions) };
    const failures = desired.parts
      .flatMap(({ part }) => part.media)
      .map(({ file }) => [file.key, predictMediaFailure(file)])
      .filter(([, reason]) => reason !== undefined);
    if (failures.length === 0) return desired;
    remoteState = { ...remoteState, unavailable: { ...remoteState.unavailable, ...Object.fromEntries(failures) } };
  }
}
