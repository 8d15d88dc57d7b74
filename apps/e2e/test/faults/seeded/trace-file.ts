import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FakeAccount } from '@tgmirror/sandbox';
import type { FaultInjector } from './fault-injector.ts';
import { listGeneratedWords } from './script.ts';

/** Writes every event, request and applied write to a file, and returns its path. A seed alone cannot reproduce a run. */
export function writeTraceFile({ requests, events }: FaultInjector, accounts: FakeAccount[], log: object[]): string {
  const requestLines = requests.map(([{ at, account, operation, path, body, status }, scriptedFault]) => {
    const [firstWord = ''] = listGeneratedWords(JSON.stringify(body));
    return [at, account, operation, path, body.rkey, firstWord, status, JSON.stringify(scriptedFault)].join(' ');
  });
  const writeLines = accounts.flatMap(({ name, history }) =>
    history.map(({ at, type, id, text }) => [at, name, type.toUpperCase(), id, listGeneratedWords(text)[0]].join(' ')),
  );
  const eventLines = events.map(([at, event]) => `${at} EVENT ${JSON.stringify(event)}`);
  const file = join(mkdtempSync(join(tmpdir(), 'tgm-trace-')), 'trace.txt');
  writeFileSync(
    file,
    [...[...eventLines, ...requestLines, ...writeLines].sort(), ...log.map((line) => JSON.stringify(line))].join('\n'),
  );
  return file;
}
