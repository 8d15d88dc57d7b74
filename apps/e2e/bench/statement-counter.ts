// Preloaded into the product. On SIGUSR2, it writes the number of SQL statements that have run to standard error.
import Sqlite from 'better-sqlite3';

const prototype: Record<string, (...args: unknown[]) => unknown> = Object.getPrototypeOf(
  new Sqlite(':memory:').prepare('SELECT 1'),
);
let statementCount = 0;

for (const name of ['run', 'get', 'all', 'iterate']) {
  const method = prototype[name];
  prototype[name] = function countAndCall(this: Sqlite.Statement, ...args: unknown[]): unknown {
    statementCount++;
    return method?.apply(this, args);
  };
}
process.on('SIGUSR2', () => console.error(`statements: ${statementCount}`));
