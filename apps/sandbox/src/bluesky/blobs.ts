import type { MediaFile } from '../core/media-file.ts';
import { computeBlobCid } from './identifiers.ts';
import type { BlobRef } from './lexicon.ts';
import { createRejection } from './responses.ts';

const UNREFERENCED_LIFETIME_MS = 3_600_000;

/** One account's blobs. A new blob expires after an hour; a referenced blob is deleted with its last reference. */
export class BlobStore {
  readonly #blobs = new Map<string, { file: MediaFile; referenceCount: number; uploadedAt: number }>();

  constructor(private readonly now: () => number) {}

  add(file: MediaFile): BlobRef {
    const cid = computeBlobCid(file.sha256);
    this.#blobs.set(cid, { file, referenceCount: this.#blobs.get(cid)?.referenceCount ?? 0, uploadedAt: this.now() });
    return { $type: 'blob', ref: { $link: cid }, mimeType: file.mimeType, size: file.bytes.length };
  }

  has({ ref }: BlobRef): boolean {
    return this.#blobs.has(ref.$link);
  }

  /** Returns the referenced file. Throws a 400 if it is missing, or if `mimeType` or `size` does not match. */
  resolve({ ref, mimeType, size }: BlobRef): MediaFile {
    const blob = this.#blobs.get(ref.$link);
    if (!blob || (blob.referenceCount === 0 && this.now() - blob.uploadedAt > UNREFERENCED_LIFETIME_MS)) {
      throw createRejection(400, 'BlobNotFound', `Could not find blob: ${ref.$link}`);
    }
    if (mimeType !== blob.file.mimeType)
      throw createRejection(400, 'InvalidMimeType', 'The type does not match the blob');
    if (size !== blob.file.bytes.length) throw createRejection(400, 'InvalidSize', 'The size does not match the blob');
    return blob.file;
  }

  /** Adds `delta` to the reference count of each blob, and deletes those that reach zero. */
  adjustReferenceCounts(refs: BlobRef[], delta: 1 | -1): void {
    for (const { ref } of refs) {
      const blob = this.#blobs.get(ref.$link);
      if (!blob) continue;
      blob.referenceCount += delta;
      if (blob.referenceCount === 0) this.#blobs.delete(ref.$link);
    }
  }

  /** Deletes unreferenced blobs immediately, as the PDS does after an hour. */
  collectGarbage(): void {
    for (const [cid, blob] of this.#blobs) if (blob.referenceCount === 0) this.#blobs.delete(cid);
  }
}
