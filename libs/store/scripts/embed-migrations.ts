// Writes drizzle-kit's migrations, and the schema that they result in, as JSON modules that the build can bundle.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { registerMigrationFunctions } from '../src/migration-functions.ts';

/** Excludes the objects that SQLite and FTS5 create by themselves. */
const SELECT_DEFINITIONS = `
  SELECT sql FROM sqlite_schema
  WHERE name NOT LIKE 'sqlite%' AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
  ORDER BY rowid`;

const migrationsFolder = fileURLToPath(new URL('../migrations', import.meta.url));

function writeJson(fileName: string, value: unknown): void {
  writeFileSync(`${migrationsFolder}/${fileName}`, `${JSON.stringify(value, null, 2)}\n`);
}

const migrations = readMigrationFiles({ migrationsFolder }).map(({ sql }) => sql.map((statement) => statement.trim()));
const sqlite = new Sqlite(':memory:');
registerMigrationFunctions(sqlite);
const seedStatements: string[] = [];
for (const statement of migrations.flat()) {
  const { changes } = sqlite.prepare(statement).run();
  if (changes > 0 && /^INSERT /m.test(statement)) seedStatements.push(statement);
}
writeJson('embedded.json', migrations);
writeJson('current-schema.json', [...sqlite.prepare(SELECT_DEFINITIONS).pluck().all(), ...seedStatements]);
