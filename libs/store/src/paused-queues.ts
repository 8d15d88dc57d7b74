import type { Database } from './database.ts';
import { param, prepareLazily } from './prepared.ts';
import { pausedQueues } from './schema/host.ts';

/** A copy of Redis's paused queues, for the commands that do not connect to it and for the time that it is down. */
export class PausedQueues {
  readonly #sql;

  constructor({ orm, sqlite }: Database) {
    this.#sql = prepareLazily(sqlite, {
      list: () => orm.select().from(pausedQueues).orderBy(pausedQueues.name),
      clear: () => orm.delete(pausedQueues),
      add: () => orm.insert(pausedQueues).values({ name: param('name') }),
    });
  }

  /** In alphabetical order. */
  list(): string[] {
    return this.#sql.list.all().map(({ name }) => name);
  }

  replaceAll(names: readonly string[]): void {
    this.#sql.clear.run();
    for (const name of names) this.#sql.add.run({ name });
  }
}
