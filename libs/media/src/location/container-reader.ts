import { type FileContent, getContentSize, readContent } from '@tgmirror/base';

const WINDOW_BYTES = 64 * 1024;

/** Overwrites the range from `start` to `end` with `header`, followed by zeros. No offset in the file changes. */
export interface Patch {
  start: number;
  end: number;
  header?: Buffer;
}

/** The container is malformed or unusual, so that its metadata cannot be removed with certainty. */
export class ContainerError extends Error {}

/** Random access to a file of any size, through one buffered window. */
export class ContainerReader {
  readonly size: number;
  readonly #content: FileContent;
  readonly #signal: AbortSignal;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;

  constructor(content: FileContent, signal: AbortSignal) {
    this.size = getContentSize(content);
    this.#content = content;
    this.#signal = signal;
  }

  /** Returns fewer than `length` bytes at the end of the file. */
  async read(start: number, length: number): Promise<Buffer> {
    const end = Math.min(start + length, this.size);
    if (start < this.#windowStart || end > this.#windowStart + this.#window.length) {
      this.#signal.throwIfAborted();
      this.#window = await readContent(this.#content, start, Math.max(length, WINDOW_BYTES));
      this.#windowStart = start;
    }
    return this.#window.subarray(start - this.#windowStart, end - this.#windowStart);
  }
}
