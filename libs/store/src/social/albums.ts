import { and, asc, eq, lte, min } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, params, prepareLazily } from '../prepared.ts';
import { socialMediaGroups as albums } from '../schema/social.ts';

export type Album = typeof albums.$inferSelect;
type AlbumKey = Pick<Album, 'chatId' | 'mediaGroupId'>;

const inChat = eq(albums.chatId, param('chatId'));
const byKey = and(inChat, eq(albums.mediaGroupId, param('mediaGroupId')));

/** Albums that are being debounced, because more parts may arrive. */
export class Albums {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const state = params('blockingMessageId', 'lastPartAt', 'dueAt', 'onlyEdits', 'requests');
    this.#sql = prepareLazily(sqlite, {
      find: () => orm.select().from(albums).where(byKey),
      save: () =>
        orm
          .insert(albums)
          .values({ ...params('chatId', 'mediaGroupId'), ...state })
          .onConflictDoUpdate({ target: [albums.chatId, albums.mediaGroupId], set: state }),
      remove: () => orm.delete(albums).where(byKey),
      due: () =>
        orm
          .select()
          .from(albums)
          .where(lte(albums.dueAt, param('now')))
          .orderBy(asc(albums.dueAt)),
      blockingMessageId: () =>
        orm
          .select({ messageId: min(albums.blockingMessageId) })
          .from(albums)
          .where(inChat),
    });
  }

  find(key: AlbumKey): Album | undefined {
    return this.#sql.find.get(key);
  }

  save(album: Album): void {
    this.#sql.save.run({ ...album, onlyEdits: Number(album.onlyEdits), requests: JSON.stringify(album.requests) });
  }

  remove(key: AlbumKey): void {
    this.#sql.remove.run(key);
  }

  /** The albums whose debounce period has ended at `now`, earliest first. */
  listDueAlbums(now: number): Album[] {
    return this.#sql.due.all({ now });
  }

  /** The lowest message id of the chat's debounced albums. Later posts of the chat wait for the flush. */
  findBlockingMessageId(chatId: number): number | undefined {
    return this.#sql.blockingMessageId.get({ chatId })?.messageId ?? undefined;
  }
}
