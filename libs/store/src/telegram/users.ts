import type { User } from '@tgmirror/telegram';
import { desc, eq, lte } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { createColumnParams, param, prepareLazily } from '../prepared.ts';
import { tgUsers } from '../schema/telegram.ts';
import { getPeerNames } from './peer-names.ts';

export class Users {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    const { id, ...fields } = createColumnParams(tgUsers);
    this.#sql = prepareLazily(sqlite, {
      save: () =>
        orm
          .insert(tgUsers)
          .values({ id, ...fields })
          .onConflictDoUpdate({ target: tgUsers.id, set: fields, setWhere: lte(tgUsers.date, param('date')) }),
      idByUsername: () =>
        orm
          .select({ id: tgUsers.id })
          .from(tgUsers)
          .where(eq(tgUsers.username, param('username')))
          .orderBy(desc(tgUsers.date)),
    });
  }

  /** Stores `user` as of `date`. Returns false, and changes nothing, if a later snapshot is stored. */
  save(user: User, date: number): boolean {
    return this.#sql.save.run({ id: user.id, date, payload: JSON.stringify(user), ...getPeerNames(user) }).changes > 0;
  }

  /** The id of the user who was last seen with `username` (without `@`). */
  findIdByUsername(username: string): number | undefined {
    return this.#sql.idByUsername.get({ username: username.toLowerCase() })?.id;
  }
}
