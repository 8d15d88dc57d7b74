import { HOUR, SECOND } from '@tgmirror/base';
import { getHeader, type HttpResponse } from '@tgmirror/http';
import { createRateLimitFailure, type Failure, type RejectionCause } from '@tgmirror/provider-sdk';
import type { ApiError } from './api-error.ts';

/** Header prefixes. Each has `-remaining` and `-reset` headers. The last covers every account that uses the app. */
const LIMIT_FAMILIES = ['x-rate-limit', 'x-user-limit-24hour', 'x-app-limit-24hour'];

/** X does not report when an account-level write limit ends. It can last a day, and each retry can extend it. */
const WRITE_LIMIT_WAIT_MS = 6 * HOUR;
const WRITE_LIMIT = /account is not permitted to access this feature/i;

export const WRITE_PERMISSION_ADVICE =
  'Give the app "Read and write" permission in the developer console, then generate a new access token and secret';

interface AccountError {
  status?: number;
  pattern?: RegExp;
  description: string;
  /** Default: the advice for the account's kind of credentials. */
  advice?: string;
}

/** Errors that block every request of an account. The first entry whose `status` or `pattern` matches applies. */
const ACCOUNT_ERRORS: AccountError[] = [
  {
    pattern: /^usage-capped$|^UsageCapExceeded$/im,
    description: "The X project's usage cap is reached",
    advice: 'Raise it in the developer console, or resume the account once it resets',
  },
  {
    pattern: /SpendCapReached/i,
    description: "The X account's spending limit is reached",
    advice: 'Raise it in the developer console, or resume the account once it resets',
  },
  {
    status: 402,
    pattern: /^credits(?:-?depleted)?$/im,
    description: 'The X account has no credit left',
    advice: 'Buy credit in the developer console, then resume the account',
  },
  { status: 401, description: 'X does not accept the credentials' },
  { pattern: /^missing-scopes$/im, description: 'The X grant lacks a required scope' },
  {
    pattern: /client IP not allowed/i,
    description: "The X developer account's IP allowlist does not cover this host",
    advice: 'Add the address in the developer console, then resume the account',
  },
  { pattern: /^oauth1-permissions$/im, description: 'The X app may not write', advice: WRITE_PERMISSION_ADVICE },
  { pattern: /^unsupported-authentication$/im, description: 'X does not accept this kind of credentials' },
  {
    pattern: /^client-forbidden$/im,
    description: 'The X app has no access to this part of the API',
    advice: 'Check in the developer console that it belongs to a project with API access',
  },
  {
    pattern: /\b(?:account|user)\b[^\n]{0,60}\b(?:suspended|locked)\b/i,
    description: 'The X account is suspended or locked',
    advice: 'Log in to X to restore it, then resume the account',
  },
];

export const EDIT_RULES = 'X allows five edits, within 30 minutes of posting, and only with Premium';

const DUPLICATE = /duplicate content|is a duplicate/i;
const STALE_MEDIA = /media[ _]?ids?\b[^\n]*\b(?:invalid|expired|not found)|\b(?:invalid|expired) media[ _]?id/i;
const PARENT_MISSING = /deleted or not visible/i;
const NOT_FOUND = /^resource-not-found$|could not find|not found|does not exist|(?:was|been|is) deleted/im;
const CONTENT_RULE =
  /cashtag|invalid url|\bvideo\b|too long|shorter|\blength\b|\brepl(?:y|ies)\b|\bquot(?:e|ing)|mention/i;

/** Returns the failure if it affects the whole account; undefined if it affects only this request. */
export function classifyAccountFailure(
  response: HttpResponse,
  apiError: ApiError,
  now: number,
  credentialsAdvice: string,
): Failure | undefined {
  const { status, messageText, summary } = apiError;
  const accountError = findAccountError(apiError, credentialsAdvice);
  if (accountError) return accountError;
  if (isWriteLimit(response, apiError)) {
    const reason = `X's limit on the account's writes is reached, and earlier retries can extend it (${summary})`;
    return { kind: 'wait', reason, until: now + WRITE_LIMIT_WAIT_MS };
  }
  if (status === 429) return createRateLimitFailure(response, "X's rate limit is reached", getResetTime(response), now);
  if (status === 408) return { kind: 'not-sent', reason: `The request did not reach X in time (${summary})` };
  if (status < 400 || (status === 404 && !messageText)) {
    return {
      kind: 'operator',
      reason: `The response did not come from X's API (${summary}). Check url, and any proxy`,
    };
  }
  return undefined;
}

/** A 429 is the account-level limit when neither its headers nor its body name an exhausted request limit. */
function isWriteLimit(response: HttpResponse, { status, messageText, remaining }: ApiError): boolean {
  if (status === 403) return WRITE_LIMIT.test(messageText);
  const hasRequestsLeft = Number(getHeader(response, 'x-rate-limit-remaining')) > 0 && remaining !== 0;
  return status === 429 && hasRequestsLeft && getResetTime(response) === 0;
}

export function findAccountError(
  { status, messageText, summary }: ApiError,
  credentialsAdvice = 'Check the credentials',
): Failure | undefined {
  // A 400 may echo the post's own text, and an account that may not edit can still publish.
  if (status === 400 || (status === 403 && /\bedit|premium/i.test(messageText))) return undefined;
  const accountError = ACCOUNT_ERRORS.find((known) => known.status === status || known.pattern?.test(messageText));
  return (
    accountError && {
      kind: 'operator',
      reason: `${accountError.description} (${summary}). ${accountError.advice ?? credentialsAdvice}`,
    }
  );
}

/** For reads and uploads, where a 403 that names no content rule applies to every later request too. */
export function classifyRejection(apiError: ApiError): Failure {
  if (apiError.status !== 403 || CONTENT_RULE.test(apiError.messageText))
    return createRejection('X rejected the request', apiError);
  return {
    kind: 'operator',
    reason: `X denied the request (${apiError.summary}). Check the app in the developer console`,
  };
}

/** X may not find a recently created parent, so that rejection is permanent only for an older parent. */
export function classifyCreateRejection(apiError: ApiError, isParentRecent: boolean): Failure {
  const { status, messageText, summary } = apiError;
  if (PARENT_MISSING.test(messageText)) {
    return isParentRecent
      ? { kind: 'not-sent', reason: `X does not show the parent post yet (${summary})` }
      : createRejection('The parent post is no longer on X', apiError, 'parent-missing');
  }
  const known = classifyContentRejection(apiError);
  if (known) return known;
  if (status !== 403 || CONTENT_RULE.test(messageText)) return createRejection('X rejected the post', apiError);
  return {
    kind: 'unknown',
    reason: `X returned an error without a cause, and may have published the post (${summary})`,
  };
}

/** A rejected edit always leaves the previous version, so the outcome is never `unknown`. */
export function classifyEditRejection(apiError: ApiError): Failure {
  const known = classifyContentRejection(apiError);
  if (known) return known;
  if (isNotFound(apiError) && !PARENT_MISSING.test(apiError.messageText)) {
    return createRejection('The post to edit is no longer on X', apiError, 'gone');
  }
  return { kind: 'refused', cause: 'not-editable', reason: `X rejected the edit (${apiError.summary}). ${EDIT_RULES}` };
}

/** A like that the plan or the grant does not allow does not affect the account's posts. */
export function classifyLikeRejection({ status, summary }: ApiError): Failure | undefined {
  if (status !== 403) return undefined;
  const requirements =
    'Likes need an X plan that has them, which no self-serve plan does, and like.write in extra_scopes';
  return { kind: 'refused', reason: `X rejected the like (${summary}). ${requirements}` };
}

export const isNotFound = ({ status, messageText }: ApiError): boolean => status === 404 || NOT_FOUND.test(messageText);

export function createRejection(description: string, { summary }: ApiError, cause?: RejectionCause): Failure {
  return { kind: 'refused', reason: `${description} (${summary})`, ...(cause && { cause }) };
}

function classifyContentRejection(apiError: ApiError): Failure | undefined {
  if (DUPLICATE.test(apiError.messageText))
    return createRejection('X rejected the text as a duplicate of an earlier post', apiError, 'duplicate');
  if (STALE_MEDIA.test(apiError.messageText))
    return createRejection('X no longer has an uploaded file', apiError, 'stale-media');
  return undefined;
}

/** The latest reset among the exhausted limits. */
function getResetTime(response: HttpResponse): number {
  const exhausted = LIMIT_FAMILIES.filter((family) => getHeader(response, `${family}-remaining`) === '0');
  return Math.max(0, ...exhausted.map((family) => Number(getHeader(response, `${family}-reset`)) * SECOND || 0));
}
