import type { DiskFile, FileContent, TemporaryFiles } from '@tgmirror/base';

export type ResponseHeaders = Record<string, string | string[] | undefined>;

/** A file in a multipart form. */
export type FormFile = FileContent & {
  name: string;
  mimeType: string;
  /** The bytes to send, with `end` exclusive and at most the file's size. Default: all. */
  range?: { start: number; end: number };
};

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers?: Record<string, string>;
  /** At most one of `json`, `form`, `bytes` and `file`. The first two set their own content type. */
  json?: unknown;
  form?: Record<string, string | FormFile | undefined>;
  bytes?: Uint8Array;
  file?: FileContent;
  /** If set, a body with status 200 that exceeds its `maxMemoryBytes` is streamed to the response's `file`. */
  temporaryFiles?: TemporaryFiles;
  /** The timeout from connecting to the last response byte. Default: 30 s. */
  timeoutMs?: number;
  /** The maximum size of the response body. Default: 32 MiB. */
  maxBytes?: number;
  /** If true, a body larger than `maxBytes` is truncated instead of failing the request. */
  truncate?: boolean;
  signal?: AbortSignal;
  /** Called when the connection is ready, immediately before the first byte. If it returns false, nothing is sent. */
  sendGuard?: () => boolean;
}

export interface HttpResponse {
  kind: 'response';
  status: number;
  headers: ResponseHeaders;
  /** Empty if `file` is set. */
  body: Buffer;
  file?: DiskFile;
}

/** `not-sent`: no byte of the request left this process. `unknown`: the server may have acted on the request. */
export interface HttpFailure {
  kind: 'not-sent' | 'unknown';
  reason: string;
}

export type HttpResult = HttpResponse | HttpFailure;

/** Returns undefined if the body is not JSON, such as a proxy's error page. */
export function parseResponseJson(response: HttpResponse): unknown {
  try {
    return JSON.parse(response.body.toString());
  } catch {
    return undefined;
  }
}

export const getResponseContent = ({ file, body }: HttpResponse): FileContent => file ?? { bytes: body };

export function getHeader(response: HttpResponse, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

export const isSuccessResponse = (response: HttpResponse): boolean => response.status >= 200 && response.status < 300;
