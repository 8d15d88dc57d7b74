import type Sqlite from 'better-sqlite3';
import { getTableColumns, is, type Placeholder, type Query, type SQL, sql, type Table } from 'drizzle-orm';
import { SQLiteSelectBase } from 'drizzle-orm/sqlite-core';
import { Statement } from './statement.ts';

/** A named parameter of a prepared statement. Its value is bound as given, without the column's encoding. */
export const param = (name: string): SQL => sql`${sql.placeholder(name)}`;

/** A parameter for each of `names`, keyed by that name. */
export function params<Name extends string>(...names: Name[]): Record<Name, SQL> {
  return Object.fromEntries(names.map((name) => [name, param(name)])) as Record<Name, SQL>;
}

/** A parameter for each column of `table`, for a prepared insert. */
export function createColumnParams<T extends Table>(table: T): Record<keyof T['$inferInsert'], SQL> {
  return params(...Object.keys(getTableColumns(table))) as Record<keyof T['$inferInsert'], SQL>;
}

/** The parameter `limit`. The unary plus hides its value from the query planner, which would recompile on each call. */
export const LIMIT = sql`+${param('limit')}` as unknown as Placeholder;

interface QueryBuilder {
  toSQL(): Query;
  prepare(): unknown;
}

type QueryFactories = Record<string, () => QueryBuilder>;

export type PreparedStatements<Factories extends QueryFactories> = {
  readonly [Name in keyof Factories]: ReturnType<ReturnType<Factories[Name]>['prepare']>;
};

/** Prepares each query on first use: hot paths never build SQL, and short commands prepare only what they run. */
export function prepareLazily<Factories extends QueryFactories>(
  sqlite: Sqlite.Database,
  factories: Factories,
): PreparedStatements<Factories> {
  const statements = {};
  for (const [name, createQuery] of Object.entries(factories)) {
    Object.defineProperty(statements, name, {
      configurable: true,
      get() {
        const value = prepareQuery(sqlite, createQuery());
        Object.defineProperty(statements, name, { value });
        return value;
      },
    });
  }
  return statements as PreparedStatements<Factories>;
}

/** Returns a function that prepares one query for each distinct set of keys that are not undefined in its `values`. */
export function prepareVariants<Builder extends QueryBuilder>(
  sqlite: Sqlite.Database,
  createQuery: (keys: string[]) => Builder,
): (values: Record<string, unknown>) => ReturnType<Builder['prepare']> {
  const statements = new Map<string, unknown>();
  return (values) => {
    const keys = Object.keys(values).filter((key) => values[key] !== undefined);
    const statement = statements.getOrInsertComputed(keys.join(), () => prepareQuery(sqlite, createQuery(keys)));
    return statement as ReturnType<Builder['prepare']>;
  };
}

function prepareQuery(sqlite: Sqlite.Database, query: QueryBuilder): unknown {
  const { sql: source, params: parameters } = query.toSQL();
  const statement = sqlite.prepare<unknown[], unknown[]>(source);
  if (is(query, SQLiteSelectBase)) return new Statement(statement, parameters, query._.selectedFields);
  // Drizzle does not expose the fields of a RETURNING clause, so it runs those queries itself. None is on a hot path.
  return statement.reader ? query.prepare() : new Statement(statement, parameters, {});
}
