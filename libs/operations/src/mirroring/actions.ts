import { parseOrThrow, UserError } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import type { ActionResult } from '@tgmirror/queue';
import type { OperationContext } from '../context.ts';
import {
  type ActionInput,
  type ActionName,
  type ActionVerb,
  getActionContracts,
  parseActionName,
} from '../contracts/actions.ts';
import type { OperationContract } from '../contracts/contract.ts';
import type { ParsedInput } from '../contracts/index.ts';
import { flushMediaGroups, mirrorMessage } from './mirror-actions.ts';
import { createNativePost, deleteNativePost, likePost, repostPost } from './native-actions.ts';
import { toActionResult } from './views.ts';

type ActionHandlers = {
  [Verb in ActionVerb]: (
    context: OperationContext,
    provider: ProviderName,
    input: ActionInput<Verb>,
  ) => Promise<ActionResult>;
};

const handlers: ActionHandlers = {
  mirror_telegram_message: mirrorMessage,
  flush_due_media_groups: flushMediaGroups,
  create_post: createNativePost,
  delete_post: deleteNativePost,
  like: likePost,
  repost: repostPost,
};

/** Validates `input` against the contract of the action `name`, then runs its handler. */
export async function callAction(context: OperationContext, name: ActionName, input: unknown): Promise<ActionResult> {
  const [provider, verb] = name.split('.') as [ProviderName, ActionVerb];
  const contract = getActionContracts(context.config.providers)[name] as OperationContract;
  return handlers[verb](context, provider, parseOrThrow(contract.input, input) as never);
}

export async function runActions(context: OperationContext, input: ParsedInput<'actions'>): Promise<ActionResult[]> {
  for (const { action, on_error } of input.actions)
    for (const step of [{ action }, ...on_error]) parseActionName(context.config.providers, step.action);
  const results: ActionResult[] = [];
  for (const { on_error, stop_on_error = input.stop_on_error, ...next } of input.actions) {
    const error = await runAction(context, next, results);
    if (!error) continue;
    for (const handler of on_error) await runAction(context, handler, results);
    if (stop_on_error) throw createListError(next.action, error, results);
  }
  return results;
}

/** After a native action has run, retrying the list would repeat it, so the error must not have a retryable code. */
function createListError(action: string, { code, message, details }: UserError, results: ActionResult[]): UserError {
  const isNative = (result: ActionResult): boolean => /\.(create_post|delete_post|like|repost)$/.test(result.action);
  const hasSideEffects = results.some((result) => isNative(result) && result.status !== 'failed');
  const isUnsafeToRetry = hasSideEffects && (code === 'unavailable' || code === 'rate_limited');
  const warning = hasSideEffects ? ' (earlier actions have run, so do not repeat the whole list)' : '';
  return new UserError(isUnsafeToRetry ? 'conflict' : code, `${action}: ${message}${warning}`, { ...details, results });
}

/** Appends the action's result to `results`, also on failure, and returns its error, if any. */
async function runAction(
  context: OperationContext,
  { action, params }: { action: string; params: unknown },
  results: ActionResult[],
): Promise<UserError | undefined> {
  try {
    results.push(await callAction(context, parseActionName(context.config.providers, action), params));
    return undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    results.push({ ...toActionResult(action, []), ...error.details, status: 'failed', reason: error.message });
    return error;
  }
}
