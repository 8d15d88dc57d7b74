import type { FileRef } from '@tgmirror/telegram';
import { and, eq, getTableColumns, isNull } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { createColumnParams, param, prepareLazily } from '../prepared.ts';
import { tgMessageMedia as media } from '../schema/telegram.ts';

export interface MessageFile {
  kind: string;
  file: FileRef;
}

/** Where a file is stored, or why it is not. */
export interface FileStorage {
  localPath?: string | null;
  bytes?: Buffer | null;
  omission?: string | null;
  quotaBytes?: number;
}

/** Decides how `file` is stored. Called inside the projecting transaction, and only for a row that is inserted. */
export type FileStorageResolver = (file: FileRef) => FileStorage;

export type MediaRecord = Omit<typeof media.$inferSelect, 'bytes'>;

const byMessage = eq(media.messageRow, param('messageRow'));
const isStoredFile = and(eq(media.fileKey, param('key')), isNull(media.omission));

/** The files of messages. */
export class Media {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { bytes, ...metadata } = getTableColumns(media);
    const storage = { localPath: media.localPath, bytes, quotaBytes: media.quotaBytes };
    const selectPositions = () => orm.select({ position: media.position }).from(media);
    this.#sql = prepareLazily(sqlite, {
      add: () => orm.insert(media).values(createColumnParams(media)),
      byMessage: () => orm.select(metadata).from(media).where(byMessage).orderBy(media.position),
      storageByMessage: () =>
        orm
          .select({ key: media.fileKey, ...storage })
          .from(media)
          .where(and(byMessage, isNull(media.omission))),
      storage: () => orm.select(storage).from(media).where(isStoredFile),
      pathReference: () => selectPositions().where(and(isStoredFile, eq(media.localPath, param('localPath')))),
      relocate: () =>
        orm
          .update(media)
          .set({ localPath: param('localPath'), omission: null })
          .where(and(byMessage, eq(media.fileKey, param('key')))),
    });
  }

  add(messageRow: number, position: number, { kind, file }: MessageFile, storage: FileStorage): void {
    const { key: fileKey, fileId, mimeType, fileName, size, width, height, durationSeconds } = file;
    const { localPath, bytes, omission, quotaBytes = 0 } = storage;
    this.#sql.add.run({
      messageRow,
      position,
      kind,
      fileKey,
      fileId,
      mimeType,
      fileName,
      size,
      width,
      height,
      durationSeconds,
      omission,
      quotaBytes,
      localPath,
      bytes,
    });
  }

  /** Sets the path of a file whose export was moved, or was created again with more files. */
  relocate(messageRow: number, key: string, localPath: string): void {
    this.#sql.relocate.run({ messageRow, key, localPath });
  }

  listByMessage(messageRow: number): MediaRecord[] {
    return this.#sql.byMessage.all({ messageRow });
  }

  /** The stored files of one message, by file key. */
  getStorageByFileKey(messageRow: number): Map<string, FileStorage> {
    return new Map(this.#sql.storageByMessage.all({ messageRow }).map(({ key, ...storage }) => [key, storage]));
  }

  /** The storage of the file `key`, from any message that has it. */
  findStorage(key: string): FileStorage | undefined {
    return this.#sql.storage.get({ key });
  }

  isPathReferenced(key: string, localPath: string): boolean {
    return this.#sql.pathReference.get({ key, localPath }) !== undefined;
  }
}
