import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger, systemClock } from '@tgmirror/base';
import { createTemporaryStorage } from '@tgmirror/base/testing';
import { type ConfigInput, parseConfig } from '@tgmirror/config';
import { openStore, type Store } from '@tgmirror/store';
import type { Download, FileGateway, FileRef, Update } from '@tgmirror/telegram';
import { onTestFinished } from 'vitest';
import { Ingester, type IngesterOptions } from '../../src/index.ts';
import { CHAT, UNROUTED_CHAT } from './updates.ts';

/** Serves `bytes of <key>`. A key that starts with `slow` waits for `finish`, and one with `gone` fails. */
class FakeFileGateway implements FileGateway {
  readonly requestedKeys: string[] = [];
  readonly #slow = Promise.withResolvers<void>();
  readonly finish = this.#slow.resolve;

  async download({ key }: FileRef): Promise<Download> {
    this.requestedKeys.push(key);
    if (key.startsWith('slow')) await this.#slow.promise;
    if (key.startsWith('gone')) return { kind: 'unavailable', reason: 'file is too big' };
    return { kind: 'file', bytes: Buffer.from(`bytes of ${key}`) };
  }
}

export interface IngestFixture extends IngesterOptions {
  files: FakeFileGateway;
  ingester: Ingester;
  /** `chat/message` of each planned message. While `failsOnPoisonText`, planning a message with the text `poison` throws. */
  plannedRefs: string[];
  state: { failsOnPoisonText: boolean; clockOffsetMs: number };
  accept(...updates: Update[]): ReturnType<Ingester['accept']>;
  enqueue(...updates: Update[]): Promise<number[]>;
  /** The names of all files under `media/`. */
  listMediaFiles(): string[];
  queryRows(query: string): unknown[];
  getText(messageId: number): string | undefined;
}

/** An ingester with its own database file and a fake planner. Both are removed after the test. */
export async function createIngestFixture(media: ConfigInput['media'] = {}): Promise<IngestFixture> {
  const baseDir = mkdtempSync(join(tmpdir(), 'tgmirror-'));
  const config = parseConfig({ media: { min_free_mb: 0, ...media } }, { baseDir });
  const state = { failsOnPoisonText: true, clockOffsetMs: 0 };
  const clock = { ...systemClock, now: () => Date.now() + state.clockOffsetMs };
  const store: Store = await openStore({ path: join(config.data_dir, 'store.db'), clock });
  onTestFinished(async () => {
    await store.close();
    rmSync(baseDir, { recursive: true, maxRetries: 3 });
  });
  const plannedRefs: string[] = [];
  const planner = {
    isRouted: (chat) => chat.id !== UNROUTED_CHAT,
    planMessage(transaction, { message }) {
      if (state.failsOnPoisonText && (message.text ?? message.caption) === 'poison') throw new Error('poisoned');
      transaction.onTransactionEnd({ committed: () => plannedRefs.push(`${message.chat.id}/${message.message_id}`) });
    },
  };
  const options = {
    store,
    config,
    clock,
    log: createLogger('silent'),
    owner: 'a',
    temporaryStorage: createTemporaryStorage(),
    files: new FakeFileGateway(),
    planner,
  };
  const ingester = new Ingester(options);
  const origin = { botId: 1, source: 'poll', mirror: { via: 'poll' } } as const;
  const directory = join(config.data_dir, 'media');
  return {
    ...options,
    ingester,
    plannedRefs,
    state,
    accept: (...updates) => ingester.accept(updates, origin),
    enqueue: (...updates) => store.write(({ telegram }) => telegram.inbox.add(updates, origin)),
    listMediaFiles: () =>
      (existsSync(directory) ? readdirSync(directory, { recursive: true, withFileTypes: true }) : []).flatMap(
        (entry) => (entry.isFile() ? entry.name : []),
      ),
    queryRows: (query) => store.db.sqlite.prepare(query).raw().all(),
    getText: (messageId) => store.telegram.messages.findRecord(CHAT, messageId)?.text ?? undefined,
  };
}
