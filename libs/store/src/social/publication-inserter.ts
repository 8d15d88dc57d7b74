import type { PublicationFields } from '@tgmirror/publication';
import type Sqlite from 'better-sqlite3';
import type { Database } from '../database.ts';
import { socialPublications as publications } from '../schema/social.ts';
import { toSqlValue } from '../statement.ts';
import type { Source } from './sources.ts';

export interface NewPublication {
  accountId: number;
  fields: PublicationFields;
}

export const STATUS_NAMES = ['status', 'reason', 'cause', 'dueAt', 'failureCount', 'intent', 'track'] as const;
export const FIELD_NAMES = [
  ...STATUS_NAMES,
  ...(['retraction', 'revision', 'contentHash', 'waitingSince', 'mediaRequired', 'backdate'] as const),
  ...(['isDirect', 'mayHaveUnrecordedCopy'] as const),
];

const COLUMNS = (
  ['sourceId', 'chatId', 'messageId', 'accountId', 'createdAt', 'changedAt', ...FIELD_NAMES] as const
).map((name) => publications[name].name);
const MAX_ROWS_PER_INSERT = 50;

/** Inserts publications with multi-row statements, which take a third less time for each row. */
export class PublicationInserter {
  readonly #db: Database;
  /** By the number of rows. */
  readonly #statements = new Map<number, Sqlite.Statement>();
  /** The values of `COLUMNS` for each row that is not inserted yet. */
  #values: unknown[] = [];
  #isDeferring = false;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ id, chatId, messageId }: Source, rows: NewPublication[]): void {
    const now = this.#db.clock.now();
    for (const { accountId, fields } of rows) {
      this.#values.push(id, chatId, messageId, accountId, now, now);
      for (const name of FIELD_NAMES) this.#values.push(toSqlValue(fields[name]));
      if (this.#values.length === MAX_ROWS_PER_INSERT * COLUMNS.length) this.flush();
    }
    if (!this.#isDeferring) this.flush();
  }

  defer<T>(work: () => T): T {
    this.#isDeferring = true;
    try {
      const result = work();
      this.flush();
      return result;
    } finally {
      this.#isDeferring = false;
      this.#values = [];
    }
  }

  flush(): void {
    const values = this.#values.splice(0);
    if (values.length === 0) return;
    this.#statements
      .getOrInsertComputed(values.length / COLUMNS.length, (rowCount) => this.#prepare(rowCount))
      .run(values);
  }

  #prepare(rowCount: number): Sqlite.Statement {
    const row = `(${COLUMNS.map(() => '?')})`;
    return this.#db.sqlite.prepare(`INSERT INTO social_publications (${COLUMNS}) VALUES ${Array(rowCount).fill(row)}`);
  }
}
