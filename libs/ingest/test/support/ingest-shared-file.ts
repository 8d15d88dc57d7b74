// Ingests one post with a photo. The download finishes only after a second process has started its own.
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock as clock, createLogger, TemporaryStorage } from '@tgmirror/base';
import { parseConfig } from '@tgmirror/config';
import { openStore } from '@tgmirror/store';
import type { FileGateway } from '@tgmirror/telegram';
import { Ingester } from '../../src/index.ts';
import { createPhoto, createPost } from './updates.ts';

const [dataDir = '', messageId, outcome] = process.argv.slice(2);
const barrierFile = join(dataDir, 'barrier');
const files: FileGateway = {
  async download() {
    appendFileSync(barrierFile, '.');
    while (statSync(barrierFile).size < 2) await clock.sleep(1);
    return { kind: 'file', bytes: Buffer.alloc(100_000, messageId) };
  },
};
const planner = {
  isRouted: () => true,
  planMessage(): void {
    if (outcome === 'rolls back') throw new Error(outcome);
  },
};
const config = parseConfig({ data_dir: dataDir, media: { min_free_mb: 0 } }, { baseDir: dataDir });
const store = await openStore({ path: join(dataDir, 'store.db'), clock });
const temporaryStorage = new TemporaryStorage({ parentDirectory: dataDir, maxBytesInFlight: 2 ** 28 });
const ingester = new Ingester({
  store,
  config,
  clock,
  log: createLogger('warn'),
  owner: 'test',
  files,
  temporaryStorage,
  planner,
});
await ingester.accept([createPost(Number(messageId), createPhoto('shared'))], {
  source: 'test',
  mirror: { via: 'feed' },
});
await store.close();
