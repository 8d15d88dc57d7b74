import { SECOND } from '@tgmirror/base';
import { getHeader, type HttpResponse } from '@tgmirror/http';
import type { UploadQuota } from '@tgmirror/provider-sdk';

/** The bucket with the fewest points left, of those that a request was charged to. */
export interface RateLimit extends UploadQuota {
  /** Whether it is the five-minute limit on all requests from one IP address. */
  isGlobal: boolean;
}

const GLOBAL_WINDOW_SECONDS = 300;

/** Undefined if the server has rate limits disabled. */
export function parseRateLimit(response: HttpResponse): RateLimit | undefined {
  const parseHeader = (name: string): number => Number(getHeader(response, `ratelimit-${name}`));
  const [limit, remaining, resetSeconds] = [parseHeader('limit'), parseHeader('remaining'), parseHeader('reset')];
  if (Number.isNaN(limit + remaining + resetSeconds)) return undefined;
  const windowSeconds = Number(/;w=(\d+)/.exec(getHeader(response, 'ratelimit-policy') ?? '')?.[1]);
  return { limit, remaining, resetAt: resetSeconds * SECOND, isGlobal: windowSeconds <= GLOBAL_WINDOW_SECONDS };
}
