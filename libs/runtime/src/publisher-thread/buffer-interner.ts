import { MIB } from '@tgmirror/base';
import { LRUCache } from 'lru-cache';

/**
 * Gives the clones of a recent, small download the same `Buffer` again. An image is parsed once for each `Buffer`, and
 * every account of its post receives a clone.
 */
export class BufferInterner {
  readonly #buffers = new LRUCache<string, Buffer>({ maxSize: 4 * MIB, maxEntrySize: MIB });

  intern(fileKey: string, clone: Uint8Array): Buffer {
    const known = this.#buffers.get(fileKey);
    if (known?.equals(clone)) return known;
    const buffer = Buffer.from(clone.buffer, clone.byteOffset, clone.byteLength);
    this.#buffers.set(fileKey, buffer, { size: Math.max(buffer.length, 1) });
    return buffer;
  }
}
