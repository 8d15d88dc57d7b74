import { type ErrorCode, toIsoTime, UserError } from '@tgmirror/base';
import type { Failure, Outcome } from '@tgmirror/provider-sdk';

const ERROR_CODE_BY_FAILURE: Record<Failure['kind'], ErrorCode> = {
  refused: 'refused',
  operator: 'refused',
  wait: 'rate_limited',
  'not-sent': 'unavailable',
  unknown: 'unknown_outcome',
};

/** Returns the value of a successful outcome, and throws a `UserError` for a failure. */
export function unwrapProviderOutcome<T>(outcome: Outcome<T>): T {
  if (outcome.kind === 'done') return outcome.value;
  const advice =
    outcome.kind === 'unknown' ? '. The request may have succeeded: check the account before you retry.' : '';
  const until = outcome.kind === 'wait' ? outcome.until : undefined;
  throw new UserError(
    ERROR_CODE_BY_FAILURE[outcome.kind],
    outcome.reason + advice,
    until ? { retry_at: toIsoTime(until) } : {},
  );
}
