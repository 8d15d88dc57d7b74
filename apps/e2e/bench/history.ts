import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import Sqlite from 'better-sqlite3';
import type { BenchmarkEnvironment } from './environment.ts';
import { runCommand, withLibrary } from './product.ts';
import type { PostContent } from './real-posts.ts';
import { corpus } from './workload.ts';

/** Greater than any message id that a fake channel reaches. */
export const FIRST_HISTORY_ID = 1_000_000;
export const MILLION = 1_000_000;

/** Spreads a million publications over 30 days. */
const PUBLICATION_INTERVAL_MS = 2592;

export interface HistoryOptions {
  ageMs?: number;
  /** The contents to use in turn. Default: generated text. */
  posts?: PostContent[];
}

function generateContent(): PostContent {
  const text = corpus.generatePost();
  const entities = [...text.matchAll(/https:\S+|#\S+/g)].map(({ 0: matchText, index: offset }) => ({
    type: matchText.startsWith('#') ? ('hashtag' as const) : ('url' as const),
    offset,
    length: matchText.length,
  }));
  return { text, entities };
}

/** Returns the update at `index` in a long history, which cycles through the environment's channels. */
export function createHistoryUpdate(
  { routes }: Pick<BenchmarkEnvironment, 'routes'>,
  index: number,
  { ageMs = 0, posts }: HistoryOptions = {},
): object {
  const content = posts?.[index % posts.length] ?? generateContent();
  const chat = routes[index % routes.length]?.from.json;
  const date = Math.floor((Date.now() - ageMs) / 1000);
  const id = FIRST_HISTORY_ID + index;
  return { update_id: id, channel_post: { message_id: id, sender_chat: chat, chat, date, ...content } };
}

/** Writes the updates from `startIndex` up to `endIndex` as JSON Lines, and returns the file's path. */
export async function writeUpdatesFile(
  environment: Pick<BenchmarkEnvironment, 'directory' | 'routes'>,
  startIndex: number,
  endIndex: number,
  options?: HistoryOptions,
): Promise<string> {
  const file = join(environment.directory, 'updates.jsonl');
  function* generateLines(): Generator<string> {
    for (let index = startIndex; index < endIndex; index++)
      yield `${JSON.stringify(createHistoryUpdate(environment, index, options))}\n`;
  }
  await pipeline(generateLines, createWriteStream(file, { highWaterMark: 2 ** 20 }));
  return file;
}

export async function withDatabase<T>(
  { directory }: BenchmarkEnvironment,
  callback: (database: Sqlite.Database) => T | Promise<T>,
): Promise<T> {
  const database = new Sqlite(join(directory, 'data/tgmirror.db'));
  return Promise.try(callback, database).finally(() => database.close());
}

function callForEachAccount(
  { directory, accounts }: BenchmarkEnvironment,
  operation: 'accounts.pause' | 'accounts.resume',
): Promise<unknown> {
  return withLibrary(directory, ({ call }) =>
    Promise.all(accounts.map(({ name }) => call(operation, { account: name }))),
  );
}

export const pauseAccounts = (environment: BenchmarkEnvironment): Promise<unknown> =>
  callForEachAccount(environment, 'accounts.pause');

/**
 * Adds three published publications for each message (default: a million in all), and returns the number of messages. The product plans them for
 * paused accounts. SQL then marks them as published over the last month, with a remote state and a remote id each,
 * since sending them would take many minutes.
 */
export async function seedFinishedPublications(
  environment: BenchmarkEnvironment,
  messageCount = Math.ceil(MILLION / 3),
  options?: HistoryOptions,
): Promise<number> {
  await pauseAccounts(environment);
  await runCommand(
    environment.directory,
    'ingest',
    '--mirror',
    await writeUpdatesFile(environment, 0, messageCount, options),
  );
  const markPublished = `
    UPDATE social_publications SET status = 'published', cause = NULL, reason = NULL,
      created_at = created_at - (${MILLION} - id) * ${PUBLICATION_INTERVAL_MS} - 1000,
      changed_at = created_at - (${MILLION} - id) * ${PUBLICATION_INTERVAL_MS};
    INSERT INTO social_remote_states (publication_id, remote_state)
      SELECT id, json_object('generation', 0, 'postedAt', created_at, 'thread', NULL,
        'complete', json_object('fingerprint', content_hash, 'parts', 1),
        'parts', json_array(json_object('stored', content_hash, 'createdAt', created_at,
          'copy', json_object('id', '0' || id, 'url', 'https://social.example/@news/' || id))))
      FROM social_publications;
    INSERT INTO social_remote_ids (account_id, remote_id, publication_id)
      SELECT account_id, '0' || id, id FROM social_publications;`;
  await withDatabase(environment, (database) => database.exec(markPublished));
  await callForEachAccount(environment, 'accounts.resume');
  return messageCount;
}
