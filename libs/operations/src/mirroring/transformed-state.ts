import { runTransforms } from '@tgmirror/plugins';
import type { Format } from '@tgmirror/post';
import { computeDesiredState, isTransformPending, type RemoteState, type RenderTask } from '@tgmirror/publication';
import type { OperationContext } from '../context.ts';

/**
 * Returns `remoteState` with the result of the transforms that rendering `task` needs, or the reason why one failed.
 * They run only if their result is not stored.
 */
export async function addTransformResult(
  { config, clock }: OperationContext,
  account: string,
  task: RenderTask,
  remoteState: RemoteState,
  format: Format,
): Promise<RemoteState | { reason: string }> {
  if (!task.style.transforms?.length && !remoteState.renderInputs?.style.transforms?.length) return remoteState;
  const desiredState = computeDesiredState(task, remoteState, format, clock.now());
  if (!isTransformPending(desiredState)) return remoteState;
  const { key, request } = desiredState.pendingTransform;
  const outcome = await runTransforms(config, request, { account, provider: format.provider });
  return outcome.kind === 'failed' ? { reason: outcome.reason } : { ...remoteState, transformed: { key, outcome } };
}
