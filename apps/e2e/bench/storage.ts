import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { BenchmarkEnvironment } from './environment.ts';
import { formatNumber, type Reporter } from './measurement.ts';
import { corpus, createPhoto } from './workload.ts';

const SAMPLE_POST_COUNT = 400;

const generateText = (paragraphCount: number): string =>
  Array.from({ length: paragraphCount }, () => corpus.generatePost()).join('\n\n');

/** Measures what each kind of post adds to the data directory when it is published on three networks. */
export function benchmarkDisk(report: Reporter): Promise<void> {
  const loads: [string, () => { text: string; photo?: Buffer }][] = [
    ['A text of 150 characters', () => ({ text: generateText(1) })],
    ['A text of 600 characters', () => ({ text: generateText(4) })],
    ['A text of 150 characters with a photo of 100 kB', () => ({ text: generateText(1), photo: createPhoto() })],
  ];
  return BenchmarkEnvironment.use({ channelCount: 8 }, async (environment) => {
    const { routes, directory } = environment;
    await environment.startService(['run']);
    using cleanup = new DisposableStack();
    const database = cleanup.adopt(new Sqlite(join(directory, 'data/tgmirror.db')), (opened) => opened.close());
    const selectNumber = (query: string): number => Number(database.prepare(query).pluck().get());
    const getDatabaseBytes = (): number => selectNumber('PRAGMA page_count') * selectNumber('PRAGMA page_size');
    let publicationCount = 0;
    for (const [name, createPost] of loads) {
      const [databaseBytes, mediaBytes] = [getDatabaseBytes(), getMediaBytes(directory)];
      for (let index = 0; index < SAMPLE_POST_COUNT; index++) routes[index % routes.length]?.from.post(createPost());
      publicationCount += 3 * SAMPLE_POST_COUNT;
      const countPublished = "SELECT count(*) FROM social_publications WHERE status = 'published'";
      while (selectNumber(countPublished) < publicationCount) await sleep(200);
      const formatShare = (bytes: number): string => `${formatNumber(bytes / SAMPLE_POST_COUNT / 1000)} kB`;
      report({
        title: `${name}, on three networks: disk for each post`,
        result: `${formatShare(getDatabaseBytes() - databaseBytes)} of database, ${formatShare(getMediaBytes(directory) - mediaBytes)} of media`,
      });
    }
  });
}

/** Counts allocated blocks, as `du` does. */
function getMediaBytes(directory: string): number {
  return readdirSync(join(directory, 'data'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.startsWith('media/'))
    .reduce((sum, path) => sum + 512 * statSync(join(directory, 'data', path)).blocks, 0);
}
