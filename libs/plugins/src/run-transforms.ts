import { getErrorMessage, SECOND } from '@tgmirror/base';
import type { Config, Transform, TransformContext, TransformInput, TransformResult } from '@tgmirror/config';
import {
  applyTransformResult,
  type TextRun,
  type TransformOutcome,
  type TransformRequest,
  toTransformInput,
} from '@tgmirror/post';
import { sanitizeServerMessage } from '@tgmirror/provider-sdk';
import { parseTransformResult } from './transform-result.ts';

export interface RunTransformsOptions extends Pick<TransformContext, 'account' | 'provider'> {
  /** Cancels the running transform. */
  signal?: AbortSignal;
}

/** Runs the transforms of `request` in order, each on the result of the previous one. Never rejects. */
export async function runTransforms(
  { loadedPlugins, timing }: Pick<Config, 'loadedPlugins' | 'timing'>,
  request: TransformRequest,
  { signal, ...target }: RunTransformsOptions,
): Promise<TransformOutcome> {
  let body: TextRun[] | undefined;
  for (const name of request.names) {
    try {
      const transform = loadedPlugins.transforms.get(name);
      if (!transform) throw new Error("this process's configuration lists no plugin that registers it");
      const context = { ...structuredClone(request.context), ...target };
      const input = toTransformInput(body ?? request.body);
      const result = await callTransform(transform, input, context, timing.transform_seconds, signal);
      if (!result) continue;
      if ('skip' in result) return { kind: 'skipped', reason: describeResult(name, 'skipped the post', result.skip) };
      body = applyTransformResult(body ?? request.body, result);
    } catch (error) {
      return { kind: 'failed', reason: describeResult(name, 'failed', getErrorMessage(error)) };
    }
  }
  return { kind: 'done', body };
}

const describeResult = (name: string, result: string, detail: string): string =>
  `The transform "${name}" ${result}: ${sanitizeServerMessage(detail).replace(/\.$/, '')}.`;

/** Rejects at the timeout, or when `stopSignal` aborts, even if `transform` ignores its signal. */
async function callTransform(
  transform: Transform,
  input: TransformInput,
  context: Omit<TransformContext, 'signal'>,
  timeoutSeconds: number,
  stopSignal: AbortSignal | undefined,
): Promise<TransformResult> {
  const controller = new AbortController();
  const cancellation = Promise.withResolvers<never>();
  const cancel = (message: string): void => {
    const error = new Error(message);
    cancellation.reject(error);
    controller.abort(error);
  };
  const onStop = (): void => cancel('the process is stopping');
  using _timer = setTimeout(
    () => cancel(`it timed out after ${timeoutSeconds} s (timing.transform_seconds)`),
    timeoutSeconds * SECOND,
  );
  stopSignal?.throwIfAborted();
  stopSignal?.addEventListener('abort', onStop);
  try {
    const pending = Promise.try(transform, input, { ...context, signal: controller.signal });
    return parseTransformResult(await Promise.race([cancellation.promise, pending]));
  } finally {
    stopSignal?.removeEventListener('abort', onStop);
  }
}
