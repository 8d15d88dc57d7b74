import { randomUUID } from 'node:crypto';
import { copyFile, writeFile } from 'node:fs/promises';
import { type FileContent, getContentSize, pickContent, type TemporaryFiles } from '@tgmirror/base';
import type { MediaFile } from '@tgmirror/media';
import type { Upload } from '@tgmirror/provider-sdk';

export type PendingFile = FileContent & { mimeType: string };

/** Discord receives files with their message, so an upload only keeps its file in this process until then. */
export class PendingFiles {
  readonly #files = new Map<string, PendingFile>();

  /** Keeps a copy of `file` on disk until `retainedFiles` is disposed of. */
  async add(file: MediaFile, retainedFiles: TemporaryFiles | undefined): Promise<Upload> {
    const id = randomUUID();
    retainedFiles?.defer(() => this.#files.delete(id));
    const content = retainedFiles ? await copyContent(file, retainedFiles.createPath()) : pickContent(file);
    if (!retainedFiles?.signal.aborted) this.#files.set(id, { ...content, mimeType: file.mimeType });
    return { id, expiresAt: Number.MAX_SAFE_INTEGER };
  }

  /** Returns undefined if another process added the upload, or it has been discarded. */
  find({ id }: Upload): PendingFile | undefined {
    return this.#files.get(id);
  }
}

async function copyContent(content: FileContent, path: string): Promise<FileContent> {
  await ('bytes' in content ? writeFile(path, content.bytes) : copyFile(content.path, path));
  return { path, size: getContentSize(content) };
}
