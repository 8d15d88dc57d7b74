import { type Column, type SQL, sql } from 'drizzle-orm';

/** The value of `column`, as an expression for which SQLite uses no index. */
export const disableIndex = (column: Column): SQL => sql`+${column}`;

/** A loose index scan: `findNext` returns the lowest value above `after`, so duplicate values cost nothing. */
export function listDistinctValues(findNext: (after: number) => number | undefined): number[] {
  const values: number[] = [];
  for (let value = findNext(Number.MIN_SAFE_INTEGER); value !== undefined; value = findNext(value)) values.push(value);
  return values;
}
