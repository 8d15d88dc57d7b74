import { type Clock, getMonotonicTime, type Logger, SECOND, systemClock, UserError } from '@tgmirror/base';
import { getTransferTimeoutMs, type Http, type HttpRequest } from '@tgmirror/http';
import { forwardStoreCalls, isStoreUnavailable } from '@tgmirror/publisher';
import type { Download } from '@tgmirror/telegram';
import { CALLS, PROTOCOL, PROTOCOL_HEADER, type StoreProtocol } from './protocol.ts';
import { parseStoreResponse } from './response.ts';

const RETRY_INTERVAL_MS = 250;

/** How long a call is retried while the daemon is unavailable, for example during a restart. */
const RETRY_TIMEOUT_MS = 5 * SECOND;

/** The size of the largest file that the daemon can read. */
const MAX_RESPONSE_BYTES = 2 ** 32;

export interface HttpPublishStoreOptions {
  /** The URL of the daemon that owns the store. */
  url: string;
  token: string;
  http: Http;
  clock?: Clock;
}

/** The `PublishStore` of a worker that is not on the database file's host. */
export interface HttpPublishStore extends StoreProtocol {
  /** Waits until the daemon responds or `signal` aborts. Rejects if the daemon rejects the token or the protocol. */
  waitUntilReachable(log: Logger, signal?: AbortSignal): Promise<void>;
}

export function createHttpPublishStore({
  url,
  token,
  http,
  clock = systemClock,
}: HttpPublishStoreOptions): HttpPublishStore {
  const baseUrl = parseBaseUrl(url);
  const headers = { authorization: `Bearer ${token}`, [PROTOCOL_HEADER]: PROTOCOL };

  async function callStore<Result>(
    name: keyof StoreProtocol,
    args: unknown[],
    options?: Partial<HttpRequest>,
  ): Promise<Result> {
    const { isRetried, timeoutMs } = CALLS[name];
    const request = { url: `${baseUrl}/ledger/${name}`, headers, json: args, timeoutMs, ...options };
    const deadline = getMonotonicTime(clock) + RETRY_TIMEOUT_MS;
    for (;;) {
      try {
        const httpResult = await http.send({ method: 'POST', ...request, maxBytes: MAX_RESPONSE_BYTES });
        return parseStoreResponse(httpResult, `The daemon at ${baseUrl}`) as Result;
      } catch (error) {
        options?.signal?.throwIfAborted();
        if (!isRetried || !isStoreUnavailable(error) || getMonotonicTime(clock) >= deadline) throw error;
        await clock.sleep(RETRY_INTERVAL_MS);
      }
    }
  }

  return {
    ...forwardStoreCalls(callStore),
    submit: (...args) => callStore('submit', args),
    exchangeReport: (...args) => callStore('exchangeReport', args),
    readMedia(file, temporaryFiles) {
      // The file is transferred twice if the daemon has to download it first.
      const timeoutMs = 2 * getTransferTimeoutMs(file.size);
      return callStore<Download>('readMedia', [file], { temporaryFiles, signal: temporaryFiles.signal, timeoutMs });
    },
    async waitUntilReachable(log, signal) {
      for (let retryCount = 0; !signal?.aborted; retryCount++) {
        try {
          return void (await callStore('listAccounts', []));
        } catch (error) {
          if (!isStoreUnavailable(error)) throw error;
          if (retryCount === 0) log.warn({ reason: error.message }, 'waiting for the daemon');
          await clock.sleep(RETRY_INTERVAL_MS, signal);
        }
      }
    },
  };
}

function parseBaseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, '');
  throw new UserError('invalid', `--store needs the daemon's URL, such as http://10.0.0.5:8787, not "${text}".`);
}
