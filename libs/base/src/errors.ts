import { redactSecrets } from './secrets.ts';

export type ErrorCode =
  /** The request is malformed; the same request can never succeed. */
  | 'invalid'
  | 'too_large'
  | 'not_found'
  /** The request is well formed, but the current state forbids it. */
  | 'conflict'
  /** A configuration value is missing or invalid. */
  | 'config'
  /** Telegram or a network rejected the request. */
  | 'refused'
  | 'rate_limited'
  /** A request was sent and no response arrived: it may have taken effect. */
  | 'unknown_outcome'
  /** The request had no effect, and may succeed if it is retried later. */
  | 'unavailable';

/** An error whose message states the cause and the fix. It is displayed without a stack trace. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
  readonly code: ErrorCode;
  /** Machine-readable fields with snake_case keys, such as `retry_at`. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(redactSecrets(message));
    this.code = code;
    this.details = details;
  }
}

/** Returns the message of any thrown value, with secrets redacted so that it is safe to store and display. */
export function getErrorMessage(error: unknown): string {
  return redactSecrets(
    error instanceof Error ? error.message || String(getErrorCode(error) ?? error.name) : String(error),
  );
}

/** Returns the `code` property that Node, undici and SQLite set on their errors. */
export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
