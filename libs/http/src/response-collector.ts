import { createWriteStream, type WriteStream } from 'node:fs';
import { getErrorCode, getErrorMessage } from '@tgmirror/base';
import type { Dispatcher } from 'undici';
import type { HttpRequest, HttpResult, ResponseHeaders } from './messages.ts';

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_MAX_BYTES = 32 * 2 ** 20;
const WRITE_BUFFER_BYTES = 2 ** 19;

/**
 * The undici handler for one request. It resolves with an HttpResult.
 * undici calls `onRequestStart` on a connected socket immediately before the first write, so that call separates
 * `not-sent` from `unknown`. A request that was aborted earlier is stopped in that call.
 */
export class ResponseCollector implements Dispatcher.DispatchHandler {
  readonly #request: HttpRequest;
  readonly #resolve: (result: HttpResult) => void;
  readonly #timer: NodeJS.Timeout;
  readonly #chunks: Buffer[] = [];
  #controller?: Dispatcher.DispatchController;
  #output?: WriteStream;
  #isFinished = false;
  #status = 0;
  #headers: ResponseHeaders = {};
  #byteCount = 0;

  constructor(request: HttpRequest, resolve: (result: HttpResult) => void) {
    const timeoutMs = request.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.#request = request;
    this.#resolve = resolve;
    this.#timer = setTimeout(() => this.#abort(`no response within ${timeoutMs / 1000} s`), timeoutMs);
    if (request.signal?.aborted) this.#cancel();
    else request.signal?.addEventListener('abort', this.#cancel);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#isFinished || this.#request.sendGuard?.() === false)
      controller.abort(new Error('the request was cancelled before it was sent'));
    else this.#controller = controller;
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: ResponseHeaders): void {
    this.#status = status;
    this.#headers = headers;
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    const maxBytes = this.#request.maxBytes ?? DEFAULT_MAX_BYTES;
    this.#byteCount += chunk.length;
    if (this.#byteCount <= maxBytes) return void this.#append(controller, chunk);
    if (this.#request.truncate) {
      this.#chunks.push(chunk.subarray(0, maxBytes - this.#byteCount));
      // The first result wins, so the abort below only closes the connection.
      this.onResponseEnd();
    }
    this.#abort(`the response is larger than ${maxBytes} bytes`);
  }

  onResponseEnd(): void {
    const body = Buffer.concat(this.#chunks);
    const response = { kind: 'response', status: this.#status, headers: this.#headers, body } as const;
    const output = this.#output;
    if (!output) return void this.#finish(response);
    const file = { path: String(output.path), size: this.#byteCount };
    output.end().once('finish', () => this.#finish({ ...response, file }));
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    this.#fail(getErrorMessage(error));
  }

  #append(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    const { temporaryFiles } = this.#request;
    this.#chunks.push(chunk);
    if (!temporaryFiles || this.#status !== 200 || this.#byteCount <= temporaryFiles.maxMemoryBytes) return;
    // undici passes an exception, here from `createPath`, to `onResponseError`.
    this.#output ??= createWriteStream(temporaryFiles.createPath(), { highWaterMark: WRITE_BUFFER_BYTES })
      .on('drain', () => controller.resume())
      .on('error', (error) => this.#abort(`the response could not be saved (${getErrorCode(error)})`));
    for (const pending of this.#chunks.splice(0)) this.#output.write(pending);
    if (this.#output.writableNeedDrain) controller.pause();
  }

  readonly #cancel = (): void => this.#abort('the request was cancelled');

  #abort(reason: string): void {
    this.#fail(reason);
    this.#controller?.abort(new Error(reason));
  }

  #fail(reason: string): void {
    this.#output?.destroy();
    this.#finish({ kind: this.#controller ? 'unknown' : 'not-sent', reason });
  }

  #finish(result: HttpResult): void {
    this.#isFinished = true;
    clearTimeout(this.#timer);
    this.#request.signal?.removeEventListener('abort', this.#cancel);
    this.#resolve(result);
  }
}
