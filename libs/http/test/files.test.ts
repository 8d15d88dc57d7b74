import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TemporaryFiles } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { afterAll, expect, test } from 'vitest';
import { HttpClient } from '../src/index.ts';
import { listenOnLoopback } from './support.ts';

const http = new HttpClient();
afterAll(() => http.close());

const bytes = randomBytes(5_000_000);
const startServer = async (listener: RequestListener) =>
  `http://127.0.0.1:${await listenOnLoopback(createServer(listener))}/`;

test.each(['keep-alive', 'close'])('a large response is written to a file, with connection: %s', async (connection) => {
  const url = await startServer((_, response) => response.writeHead(200, { connection }).end(bytes));
  const temporaryFiles = createTemporaryFiles();
  for (let count = 0; count < 3; count++) {
    const { file } = await http.send({ method: 'GET', url, temporaryFiles });
    expect(file.size).toBe(bytes.length);
    expect(readFileSync(file.path).equals(bytes)).toBe(true);
  }
});

test('a truncated response is not returned as a file', async () => {
  const url = await startServer((_, response) => {
    response.writeHead(200, { 'content-length': bytes.length + 1 }).write(bytes, () => response.destroy());
  });
  expect(await http.send({ method: 'GET', url, temporaryFiles: createTemporaryFiles() })).toMatchObject({
    kind: 'unknown',
  });
});

test.each([
  ['cannot be opened', () => join(tmpdir(), randomUUID(), 'file')],
  [
    'has no directory',
    () => {
      throw new Error('no directory');
    },
  ],
])('a response whose file %s is a failure', async (_, createPath) => {
  const url = await startServer((_, response) => response.end(bytes));
  const temporaryFiles = new TemporaryFiles({ createPath, maxMemoryBytes: 0 });
  expect(await http.send({ method: 'GET', url, temporaryFiles })).toMatchObject({ kind: 'unknown' });
});

test.each(['file', 'form'])(
  'a %s body is streamed with its length, and fails if its file is missing',
  async (field) => {
    const url = await startServer(async (request, response) => {
      const body = await buffer(request).catch(() => Buffer.of());
      response.end(String(body.includes(bytes) && request.headers['content-length'] === String(body.length)));
    });
    const send = (file) =>
      http.send({
        method: 'POST',
        url,
        ...(field === 'file' ? { file } : { form: { file: { ...file, name: 'a', mimeType: 'a/b' } } }),
      });
    const file = await createTemporaryFiles().toDiskFile({ bytes });
    expect(String((await send(file)).body)).toBe('true');
    expect(await send({ ...file, path: `${file.path}.missing` })).toMatchObject({
      reason: expect.stringContaining('ENOENT'),
    });
  },
);
