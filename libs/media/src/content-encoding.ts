import type { Transform } from 'node:stream';
import {
  constants,
  createBrotliDecompress,
  createGunzip,
  createInflate,
  createInflateRaw,
  createZstdDecompress,
} from 'node:zlib';

/** The `Accept-Encoding` value that lists what `decodeContent` supports. */
export const ACCEPT_ENCODING = 'gzip, deflate, br, zstd';

const MAX_ENCODING_COUNT = 2;
/** RFC 9659 limits the window to 8 MiB in HTTP. zstd's default would let a response allocate 128 MiB. */
const ZSTD_MAX_WINDOW_LOG = 23;

/** Each decoder's `finishFlush` makes it accept input that was truncated at the size limit. */
function createDecoder(encoding: string, input: Buffer): Transform {
  const zlibOptions = { finishFlush: constants.Z_SYNC_FLUSH };
  switch (encoding) {
    case 'gzip':
    case 'x-gzip':
      return createGunzip(zlibOptions);
    case 'deflate':
      // Some servers omit the zlib header, whose low four bits are the compression method 8.
      return ((input[0] ?? 0) & 0x0f) === 8 ? createInflate(zlibOptions) : createInflateRaw(zlibOptions);
    case 'br':
      return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
    default:
      return createZstdDecompress({
        finishFlush: constants.ZSTD_e_flush,
        params: { [constants.ZSTD_d_windowLogMax]: ZSTD_MAX_WINDOW_LOG },
      });
  }
}

/**
 * Decodes `body` according to the `Content-Encoding` header. Decompression stops after `maxBytes` of output, and the
 * result is that prefix. As in browsers, an unknown encoding such as `utf-8` or `none` is ignored.
 */
export async function decodeContent(body: Buffer, contentEncoding: string, maxBytes: number): Promise<Buffer> {
  const encodings = contentEncoding.toLowerCase().match(/\b(x-gzip|gzip|deflate|br|zstd)\b/g) ?? [];
  if (encodings.length > MAX_ENCODING_COUNT) {
    throw new Error(`Content-Encoding lists ${encodings.length} encodings; the maximum is ${MAX_ENCODING_COUNT}`);
  }
  let content = body;
  for (const encoding of encodings.toReversed()) {
    content = await readPrefix(createDecoder(encoding, content).end(content), maxBytes);
  }
  return content;
}

async function readPrefix(stream: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount >= maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(byteCount, maxBytes));
}
