import { UserError } from '@tgmirror/base';

export type Chunks = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

const SLICE_BYTES = 64 * 1024;

/** Decodes UTF-8 `chunks` of any size to short strings, without a BOM. */
export async function* decodeUtf8Chunks(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new UserError(
        'invalid',
        'The input is not UTF-8 text, or is truncated. Save it as UTF-8, and unpack it first if it is an archive.',
      );
    }
  };
  for await (const chunk of chunks) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      yield decode(bytes.subarray(start, start + SLICE_BYTES));
    }
  }
  yield decode();
}
