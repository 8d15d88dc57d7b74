import type { ApiMethods, Opts } from '@grammyjs/types';
import { type Clock, type FileContent, registerSecret, type TemporaryFiles, UserError } from '@tgmirror/base';
import { getResponseContent, getTransferTimeoutMs, type Http, type HttpRequest } from '@tgmirror/http';
import { type TelegramOutcome, toTelegramOutcome } from './outcome.ts';
import { encodeRequestBody, type Upload } from './upload.ts';

export type BotApiMethod = keyof ApiMethods<Upload>;
export type BotApiParams<M extends BotApiMethod> = Opts<Upload>[M];
export type BotApiResult<M extends BotApiMethod> = ReturnType<ApiMethods<Upload>[M]>;
export type CallOptions = Pick<HttpRequest, 'timeoutMs' | 'signal' | 'sendGuard'>;

/** Returns the bot id, which is the non-secret part of `token` before the colon. */
export function parseBotId(token: string): number {
  const id = /^(\d{1,15}):[\w-]+$/.exec(token)?.[1];
  if (id) return Number(id);
  throw new UserError(
    'config',
    'telegram.token is not a bot token. Use the token from @BotFather, in the format 123456789:AAE…',
  );
}

/** The Bot API client for one bot. Each call sends one request and never throws. */
export class TelegramClient {
  readonly botId: number;
  readonly #token: string;
  readonly #apiUrl: string;
  readonly #http: Http;
  readonly #clock: Clock;

  constructor({ token, apiUrl, http, clock }: { token: string; apiUrl: string; http: Http; clock: Clock }) {
    registerSecret(token.split(':').at(-1));
    this.botId = parseBotId(token);
    this.#token = token;
    this.#apiUrl = apiUrl;
    this.#http = http;
    this.#clock = clock;
  }

  async call<M extends BotApiMethod>(
    method: M,
    params: BotApiParams<M>,
    options?: CallOptions,
  ): Promise<TelegramOutcome<BotApiResult<M>>> {
    const body = encodeRequestBody(params);
    const httpResult = await this.#http.send({
      method: 'POST',
      url: `${this.#apiUrl}/bot${this.#token}/${method}`,
      timeoutMs: body.form && getTransferTimeoutMs(),
      ...body,
      ...options,
    });
    return toTelegramOutcome(httpResult, this.#clock.now());
  }

  /** Downloads a `file_path` from `getFile`. The URL contains the token, so it is never exposed outside this class. */
  async fetchFile(
    path: string,
    maxBytes: number,
    temporaryFiles: TemporaryFiles,
  ): Promise<TelegramOutcome<FileContent>> {
    const url = `${this.#apiUrl}/file/bot${this.#token}/${path.split('/').map(encodeURIComponent).join('/')}`;
    const options = {
      maxBytes,
      timeoutMs: getTransferTimeoutMs(maxBytes),
      temporaryFiles,
      signal: temporaryFiles.signal,
    };
    const httpResult = await this.#http.send({ method: 'GET', url, ...options });
    if (httpResult.kind === 'response' && httpResult.status === 200)
      return { kind: 'ok', result: getResponseContent(httpResult) };
    return toTelegramOutcome(httpResult, this.#clock.now());
  }
}
