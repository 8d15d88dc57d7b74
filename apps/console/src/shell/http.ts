import type { ConsoleInput, ConsoleQueryName, ConsoleResult } from '@tgmirror/operations';
import { formatUrl } from './router.tsx';

const READ_TIMEOUT_MS = 15_000;

/** `code` is the API's error code, or `unreachable` if tgmirror sent no valid response. */
export class RequestError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export const toRequestError = (error: unknown): RequestError =>
  error instanceof RequestError
    ? error
    : new RequestError('invalid', error instanceof Error ? error.message : `${error}`);

async function requestJson<T>(url: string, options: RequestInit): Promise<T> {
  const response = await fetch(url, options).catch(() => {
    throw new RequestError('unreachable', 'tgmirror does not respond.');
  });
  if (response.status === 401) throw new RequestError('unauthorized', 'You are logged out.');
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body) return body as T;
  const { code = 'unreachable', message = `tgmirror responded with status ${response.status}.` } =
    (body as { error?: { code?: string; message?: string } } | undefined)?.error ?? {};
  throw new RequestError(code, message);
}

export const getJson = <T>(url: string): Promise<T> =>
  requestJson(url, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });

export const postJson = <T>(url: string, input: unknown): Promise<T> =>
  requestJson(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(input) });

/** The console's queries whose input fits in a URL. */
export type GetQueryName = Exclude<ConsoleQueryName, 'comparison'>;

export function runQuery<Name extends GetQueryName>(
  name: Name,
  input: ConsoleInput<Name>,
): Promise<ConsoleResult<Name>> {
  return getJson(formatUrl(`/page/${name}`, input as Record<string, string | number | undefined>));
}

export const compareRoute = (input: ConsoleInput<'comparison'>): Promise<ConsoleResult<'comparison'>> =>
  postJson('/page/comparison', input);
