import { HOUR } from '@tgmirror/base';
import { type Failure, sanitizeServerMessage } from '@tgmirror/provider-sdk';

/** The video service's error fields for a failed request or job. */
export interface VideoError {
  error?: string;
  message?: string;
  failureCode?: string;
}

/** Such as `daily_vid_limit_exceeded`, `DailyLimitExceeded` and "User has exceeded daily upload bytes limit". */
const DAILY_LIMIT = /daily.*limit/i;

/** The service could not check the account, or could not store the result on its server. */
const TRANSIENT = /pds_upload_failure|_check_failed|failed to get user's upload stats/i;

/** The service does not report when its daily quota resets. */
const QUOTA_RETRY_MS = HOUR;

export function classifyVideoError({ error, message, failureCode }: VideoError, now: number): Failure {
  const fields = `${failureCode}\n${error}\n${message}`;
  const detail = sanitizeServerMessage(message ?? error ?? failureCode ?? 'no reason given');
  if (DAILY_LIMIT.test(fields)) {
    const reason = `Bluesky's daily video limit was reached: ${detail}`;
    return { kind: 'wait', reason, until: now + QUOTA_RETRY_MS, scope: 'uploads' };
  }
  if (TRANSIENT.test(fields)) return { kind: 'not-sent', reason: `Bluesky's video service failed: ${detail}` };
  return { kind: 'refused', reason: `Bluesky's video service rejected the video: ${detail}` };
}
