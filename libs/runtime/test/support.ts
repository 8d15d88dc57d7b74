import type { OperationContext } from '@tgmirror/operations';
import { openContext, type RuntimeOptions } from '../src/open-context.ts';
import { createRuntime, type Runtime } from '../src/runtime.ts';

export type TestRuntime = Runtime & OperationContext;

/** A runtime that also exposes its context, so that a test can inspect the store. */
export async function openTestRuntime(options: RuntimeOptions): Promise<TestRuntime> {
  const context = await openContext(options);
  return Object.assign(context, createRuntime({ ...context }));
}
