import type { OperationInput, OperationName, OperationResult } from '@tgmirror/operations';
import { getJson, postJson } from './http.ts';
import { type Loaded, refreshAll, usePolling } from './polling.ts';

const LIST_PATHS = { 'routes.list': '/v1/routes', 'accounts.providers': '/v1/accounts/providers' } as const;
const LIST_INTERVAL_MS = 10_000;

/** Calls an operation whose route is a POST at the words of its name. */
export function callOperation<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
): Promise<OperationResult<Name>> {
  return postJson(`/v1/${name.replace('.', '/')}`, input);
}

/** Like `callOperation`, and refreshes the page's data before it settles, even if the call fails. */
export function applyOperation<Name extends OperationName>(
  name: Name,
  input: OperationInput<Name>,
): Promise<OperationResult<Name>> {
  return callOperation(name, input).finally(refreshAll);
}

export function useOperationList<Name extends keyof typeof LIST_PATHS>(name: Name): Loaded<OperationResult<Name>> {
  return usePolling(() => getJson<OperationResult<Name>>(LIST_PATHS[name]), name, LIST_INTERVAL_MS);
}

/** Returns `message`, followed by whatever the reload could not apply. */
export function describeReload(message: string, { processes, restart_keys }: OperationResult<'reload'>): string {
  const error = processes.find((process) => process.error)?.error;
  if (error) return `The file is not applied everywhere. ${error}`;
  return restart_keys.length > 0 ? `${message} A restart is needed for ${restart_keys.join(', ')}.` : message;
}
