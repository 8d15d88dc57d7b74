import { createReadStream } from 'node:fs';
import { PassThrough, type Readable } from 'node:stream';
import { getContentSize, lazy, streamContent } from '@tgmirror/base';
import type { HttpRequest } from './messages.ts';

const loadFormData = lazy(() => import('form-data'));

export interface RequestBody {
  body?: string | Uint8Array | Readable;
  headers?: Record<string, string>;
}

/** Encodes the body of `request`. A file on disk is streamed, and is closed when the stream is destroyed. */
export async function encodeRequestBody({ json, form, file, bytes }: HttpRequest): Promise<RequestBody> {
  if (json !== undefined) return { body: JSON.stringify(json), headers: { 'content-type': 'application/json' } };
  if (form) return encodeForm(form);
  if (!file || 'bytes' in file) return { body: file?.bytes ?? bytes };
  return { body: streamContent(file), headers: { 'content-length': String(getContentSize(file)) } };
}

/** Uses form-data, because undici's FormData uses web streams, which take more CPU time than the rest of an upload. */
async function encodeForm(fields: NonNullable<HttpRequest['form']>): Promise<RequestBody> {
  const form = new (await loadFormData()).default();
  const fileStreams: Readable[] = [];
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === 'string') form.append(name, value);
    else if (value) {
      const { start, end } = value.range ?? { start: 0, end: getContentSize(value) };
      const content =
        'bytes' in value ? value.bytes.subarray(start, end) : createReadStream(value.path, { start, end: end - 1 });
      if (!Buffer.isBuffer(content)) fileStreams.push(content);
      form.append(name, content, { filename: value.name, contentType: value.mimeType, knownLength: end - start });
    }
  }
  if (fileStreams.length === 0) return { body: form.getBuffer(), headers: form.getHeaders() };
  const headers = { ...form.getHeaders(), 'content-length': String(form.getLengthSync()) };
  // A form is a legacy stream, which neither undici nor `pipeline` can destroy.
  const body = new PassThrough().on('close', () => {
    for (const stream of fileStreams) stream.destroy();
  });
  form.on('error', (error) => body.destroy(error)).pipe(body);
  return { body, headers };
}
