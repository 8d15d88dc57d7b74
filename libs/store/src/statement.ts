import type Sqlite from 'better-sqlite3';
import { Column, is, Param, Placeholder, SQL } from 'drizzle-orm';

type Values = Record<string, unknown>;

/** SQLite has no booleans. */
export const toSqlValue = (value: unknown): unknown => (typeof value === 'boolean' ? Number(value) : value);

/**
 * Runs the SQL of a drizzle query directly on better-sqlite3, with the interface of drizzle's prepared query. That one
 * classifies every parameter and column on each call, which takes as long as the query itself.
 */
export class Statement {
  readonly #statement: Sqlite.Statement<unknown[], unknown[]>;
  readonly #toArguments: (values: Values) => unknown[];
  readonly #toRow: (cells: unknown[]) => Values;

  /** `parameters` is the `params` of the query's `toSQL()`, and `selection` is the fields that the query selects. */
  constructor(statement: Sqlite.Statement<unknown[], unknown[]>, parameters: unknown[], selection: Values) {
    const isFlat = Object.values(selection).every((field) => is(field, SQL) || is(field, Column));
    if (!isFlat || parameters.some((parameter) => is(parameter, Param))) {
      throw new Error(`A prepared query must select flat fields and take its values by param(): ${statement.source}`);
    }
    this.#statement = statement.reader ? statement.raw() : statement;
    this.#toArguments = compileArgumentMapper(parameters, statement.source);
    this.#toRow = compileRowMapper(selection);
  }

  run(values: Values = {}): Sqlite.RunResult {
    return this.#statement.run(...this.#toArguments(values));
  }

  get(values: Values = {}): Values | undefined {
    const cells = this.#statement.get(...this.#toArguments(values));
    return cells && this.#toRow(cells);
  }

  all(values: Values = {}): Values[] {
    return this.#statement.all(...this.#toArguments(values)).map(this.#toRow);
  }
}

/**
 * Evaluates `source` with the variables in `scope`. V8 optimizes a property access only where it always has the same
 * name, so each statement needs mappers of its own. `source` contains names from the schema, and never a value.
 */
const compileFunction = <T>(source: string, scope: Values): T =>
  new Function(...Object.keys(scope), `return ${source}`)(...Object.values(scope));

function compileArgumentMapper(parameters: unknown[], query: string): (values: Values) => unknown[] {
  const throwMissing = (name: string): never => {
    throw new Error(`No value for the parameter "${name}" of: ${query}`);
  };
  const expressions = parameters.map((parameter, index) => {
    if (!is(parameter, Placeholder)) return `toSqlValue(parameters[${index}])`;
    const name = JSON.stringify(parameter.name);
    return `${name} in values ? toSqlValue(values[${name}]) : throwMissing(${name})`;
  });
  return compileFunction(`(values) => [${expressions}]`, { parameters, toSqlValue, throwMissing });
}

/** The value of an SQL expression is returned as SQLite gives it. */
function compileRowMapper(selection: Values): (cells: unknown[]) => Values {
  const properties = Object.entries(selection).map(([name, field], index) => {
    const cell = `cells[${index}]`;
    const value = is(field, Column) ? `${cell} === null ? null : fields[${index}].mapFromDriverValue(${cell})` : cell;
    return `${JSON.stringify(name)}: ${value}`;
  });
  return compileFunction(`(cells) => ({${properties}})`, { fields: Object.values(selection) });
}
