import { closeSync, openSync, readSync } from 'node:fs';
import { UserError } from './errors.ts';
import { MIB } from './json-limits.ts';

/** Reads a UTF-8 file of up to `maxBytes`. It counts what it reads, because a device or a pipe has no size to check first. */
export function readSmallTextFile(path: string, maxBytes = MIB, { keepsBom = false } = {}): string {
  const buffer = Buffer.allocUnsafe(maxBytes + 1);
  const descriptor = openSync(path, 'r');
  try {
    let length = 0;
    while (length < buffer.length) {
      const readLength = readSync(descriptor, buffer, { offset: length });
      if (readLength === 0)
        return new TextDecoder('utf-8', { fatal: true, ignoreBOM: keepsBom }).decode(buffer.subarray(0, length));
      length += readLength;
    }
    const limit = maxBytes < MIB ? `${maxBytes / 1024} KiB` : `${maxBytes / MIB} MiB`;
    throw new UserError('too_large', `the file is larger than ${limit}; check the path`);
  } finally {
    closeSync(descriptor);
  }
}
