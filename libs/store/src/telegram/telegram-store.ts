import type { Database } from '../database.ts';
import { Callbacks } from './callbacks.ts';
import { Chats } from './chats.ts';
import { Inbox } from './inbox.ts';
import { Media } from './media.ts';
import { MessageRows } from './message-rows.ts';
import { Messages } from './messages.ts';
import { type ProjectionTables, Projector } from './projector.ts';
import { Reactions } from './reactions.ts';
import { SearchIndex } from './search-index.ts';
import { StorageUsage } from './storage-usage.ts';
import { Updates } from './updates.ts';
import { Users } from './users.ts';

/** The inbox, the audit log, and the projection of all that the bot has seen. */
export class TelegramStore {
  readonly inbox: Inbox;
  readonly updates: Updates;
  readonly chats: Chats;
  readonly users: Users;
  readonly messages: Messages;
  readonly media: Media;
  readonly reactions: Reactions;
  readonly usage: StorageUsage;
  readonly #tables: ProjectionTables;

  constructor(db: Database) {
    const search = new SearchIndex(db);
    this.inbox = new Inbox(db);
    this.updates = new Updates(db);
    this.chats = new Chats(db);
    this.users = new Users(db);
    this.messages = new Messages(db, search);
    this.media = new Media(db);
    this.reactions = new Reactions(db);
    this.usage = new StorageUsage(db);
    const { updates, chats, users, media, reactions } = this;
    const [rows, callbacks] = [new MessageRows(db), new Callbacks(db)];
    this.#tables = { updates, chats, users, media, reactions, search, rows, callbacks };
  }

  /** Projects one batch. A larger batch makes search indexing cheaper for each message. */
  project<T>(work: (projector: Projector) => T): T {
    const projector = new Projector(this.#tables);
    const result = work(projector);
    projector.finish();
    return result;
  }
}
