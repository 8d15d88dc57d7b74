import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { Busboy } from '@fastify/busboy';

/** The network-independent type of a request. */
export type Operation =
  | 'create'
  | 'edit'
  | 'delete'
  | 'upload'
  | 'processing'
  | 'metadata'
  | 'read'
  | 'login'
  | 'refresh'
  | 'info'
  | 'like'
  | 'repost'
  | 'getUpdates'
  | 'getFile'
  | 'download'
  | 'other';

/** A parsed JSON, form or multipart body. Uploaded files are Buffers. */
export type Fields = Record<string, unknown>;

/** A request, read in full. */
export interface FakeRequest {
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly raw: Buffer;
  readonly body: Fields;
  /** The name of each uploaded file, by field. */
  readonly fileNames: Record<string, string>;
  /** The arrival time from `performance.now()`, used only to order events. */
  readonly arrivalTime: number;
}

/** A response. A Buffer or string body is sent unchanged; any other body is sent as JSON. */
export interface FakeResponse {
  readonly status: number;
  readonly body?: unknown;
  readonly headers?: Record<string, string> | undefined;
}

/** Thrown by a handler to return `response` early. */
export class RequestRejection extends Error {
  constructor(readonly response: FakeResponse) {
    super(`Request rejected with status ${response.status}`);
  }
}

/** Creates a 200 response. */
export const createOkResponse = (body: unknown): FakeResponse => ({ status: 200, body });

/** The bearer token of a request, or an empty string. */
export const getBearerToken = (request: FakeRequest): string =>
  /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1] ?? '';

/** Reads and parses a request. Rejects if the client disconnects or the body is malformed. */
export async function readRequest(request: IncomingMessage): Promise<FakeRequest> {
  const raw = await readBytes(request);
  const { pathname: path, searchParams: query } = new URL(request.url ?? '/', 'http://127.0.0.1');
  const fileNames: Record<string, string> = {};
  const body = await parseBody(raw, request.headers['content-type'] ?? '', fileNames);
  const { method = 'GET', headers } = request;
  return { method, path, query, headers, raw, body, fileNames, arrivalTime: performance.now() };
}

/** Writes the status, headers and body, and ends `response`. */
export function writeResponse(response: ServerResponse, { status, body = '', headers }: FakeResponse): void {
  const payload = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  response.writeHead(status, {
    'content-type': payload === body ? 'text/html; charset=utf-8' : 'application/json; charset=utf-8',
    'content-length': Buffer.byteLength(payload),
    ...headers,
  });
  response.end(payload);
}

function readBytes(stream: Readable): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    stream.on('data', (chunk: Buffer) => chunks.push(chunk));
    stream.on('end', () => resolve(Buffer.concat(chunks)));
    stream.on('error', reject);
  });
}

async function parseBody(raw: Buffer, type: string, fileNames: Record<string, string>): Promise<Fields> {
  if (raw.length === 0) return {};
  if (type.startsWith('application/json')) return Object(JSON.parse(raw.toString()));
  if (!type.startsWith('multipart/form-data') && !type.startsWith('application/x-www-form-urlencoded')) return {};

  const fields: Fields = {};
  const addField = (name: string, value: unknown): void => {
    if (name.endsWith('[]')) fields[name.slice(0, -2)] = [fields[name.slice(0, -2)] ?? [], value].flat();
    else fields[name] = value;
  };
  const fileReads: Promise<void>[] = [];
  const form = new Busboy({ headers: { 'content-type': type } });
  form.on('field', addField).on('file', (name, file, fileName) => {
    fileNames[name] = fileName;
    fileReads.push(readBytes(file).then((bytes) => addField(name, bytes)));
  });
  await once(form.end(raw), 'finish').finally(() => Promise.all(fileReads));
  return fields;
}
