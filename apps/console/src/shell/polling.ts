import type { ConsoleInput, ConsoleResult } from '@tgmirror/operations';
import { useEffect, useState } from 'preact/hooks';
import { type GetQueryName, type RequestError, runQuery, toRequestError } from './http.ts';
import { Store } from './store.ts';

export const REFRESH_INTERVAL_MS = 1500;
export const SLOW_REFRESH_INTERVAL_MS = 10_000;

export interface Loaded<T> {
  /** The last successful result, which may be for an earlier input. */
  data?: T;
  error?: RequestError;
}

/** Set while tgmirror is unreachable or the session has ended. */
export const connectionProblem = new Store<{ error: RequestError; since: string } | undefined>(undefined);

const refreshFunctions = new Set<() => Promise<void>>();

export async function refreshAll(): Promise<void> {
  await Promise.all([...refreshFunctions].map((refresh) => refresh()));
}

document.addEventListener('visibilitychange', () => document.hidden || void refreshAll());

function recordConnectionState(error: RequestError | undefined): void {
  const since = connectionProblem.value?.since ?? new Date().toISOString();
  const isProblem = error?.code === 'unreachable' || error?.code === 'unauthorized';
  connectionProblem.value = isProblem ? { error, since } : undefined;
}

/**
 * Calls `load` whenever `key` changes. With `intervalMs`, also calls it at that interval while the page is visible, and
 * after each operation.
 */
export function usePolling<T>(load: () => Promise<T>, key: string, intervalMs?: number): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  useEffect(() => {
    let timer: number | undefined;
    let latestRequestId = 0;
    async function refresh(): Promise<void> {
      const requestId = ++latestRequestId;
      clearTimeout(timer);
      const result: Loaded<T> = await load().then(
        (data) => ({ data }),
        (error: unknown) => ({ error: toRequestError(error) }),
      );
      // A stale response must not overwrite the response to a newer request.
      if (requestId !== latestRequestId) return;
      if (intervalMs && !document.hidden) timer = window.setTimeout(refresh, intervalMs);
      recordConnectionState(result.error);
      setState(({ data }) => ({ data, ...result }));
    }
    if (intervalMs) refreshFunctions.add(refresh);
    void refresh();
    return () => {
      latestRequestId++;
      clearTimeout(timer);
      refreshFunctions.delete(refresh);
    };
  }, [key, intervalMs]);
  return state;
}

export function useQuery<Name extends GetQueryName>(
  name: Name,
  input: ConsoleInput<Name>,
  intervalMs = REFRESH_INTERVAL_MS,
): Loaded<ConsoleResult<Name>> {
  return usePolling(() => runQuery(name, input), JSON.stringify([name, input]), intervalMs);
}

/** Returns `value` once it has not changed for `delayMs`. */
export function useDebounced(value: string, delayMs = 200): string {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return debounced;
}
