import type Sqlite from 'better-sqlite3';
import type { Publication } from './social/publications.ts';

export type PublicationVersion = Pick<Publication, 'sourceId' | 'accountId' | 'rowVersion' | 'status' | 'intent'>;

/** Reads the database that a restore replaces. It may be missing, corrupt, or in an earlier format. */
export class ReplacedDatabase {
  readonly #connection: Sqlite.Database | undefined;
  readonly #backupStoreId: string;

  constructor(connection: Sqlite.Database | undefined, backupStoreId: string) {
    this.#connection = connection;
    this.#backupStoreId = backupStoreId;
  }

  /** The backup's refresh tokens have probably been used. */
  listLogins(): { credentials: string; login: string }[] {
    return this.#query('SELECT * FROM social_logins') ?? [];
  }

  /** The publications whose status changed at `since` or later. Undefined if the backup is not of this database. */
  listPublicationVersions(since: number): PublicationVersion[] | undefined {
    if (!this.#query('SELECT 1 FROM store_identity WHERE id = ?', this.#backupStoreId)?.length) return undefined;
    return this.#query(
      `SELECT source_id AS sourceId, account_id AS accountId, row_version AS rowVersion, status, intent
       FROM social_publications WHERE changed_at >= ?`,
      since,
    );
  }

  /** Undefined if the database cannot be read. */
  #query<Row>(sql: string, ...parameters: unknown[]): Row[] | undefined {
    try {
      return this.#connection?.prepare<unknown[], Row>(sql).all(...parameters);
    } catch {
      return undefined;
    }
  }
}
