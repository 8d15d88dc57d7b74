import { DAY } from '@tgmirror/base';
import type { OperationName } from 'tgmirror';
import { Corpus } from './corpus.ts';
import { BenchmarkEnvironment } from './environment.ts';
import { FIRST_HISTORY_ID, MILLION, seedFinishedPublications, writeUpdatesFile } from './history.ts';
import { checkMaximum, collectSamples, formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { runCommand, sendRequest, withLibrary } from './product.ts';

const REF = `@channel_0/${FIRST_HISTORY_ID}`;
const { getWord } = Corpus;

const QUERIES: [OperationName, Record<string, string>][] = [
  ['status', {}],
  ['chats.list', {}],
  ['updates.list', { chat: '@channel_1' }],
  ['messages.list', {}],
  ['messages.list', { chat: '@channel_2', hashtag: getWord(7) }],
  ['messages.list', { media: 'video' }],
  ['messages.list', { until: '2020-01-01' }],
  ['messages.show', { ref: REF }],
  ...[
    getWord(2),
    getWord(29_000),
    `${getWord(2)} ${getWord(3)} ${getWord(500)}`,
    `${getWord(2)} ${getWord(2, 'cyrillic')}`,
    getWord(40, 'cyrillic'),
    getWord(9, 'chinese'),
    getWord(9, 'chinese').charAt(0),
    getWord(900).slice(0, 3),
  ].map((query): [OperationName, Record<string, string>] => ['messages.search', { query }]),
  ['publications.list', {}],
  ['publications.list', { status: 'failed' }],
  ['publications.list', { account: 'sky3', chat: '@channel_4' }],
  ['publications.show', { ref: REF }],
];

const COMMANDS = [['status'], ['messages', 'list'], ['messages', 'search', getWord(2)], ['publications', 'show', REF]];

type QueryCase = [name: string, run: () => Promise<unknown>];

/** Reports the median and the maximum of the cases' median durations. `targetMs` applies to the maximum. */
async function reportSlowestCase(report: Reporter, title: string, targetMs: number, cases: QueryCase[]): Promise<void> {
  const timings: { name: string; ms: number }[] = [];
  for (const [name, run] of cases) timings.push({ name, ms: getMedian(await collectSamples(7, () => measureMs(run))) });
  const slowest = timings.reduce((a, b) => (b.ms > a.ms ? b : a));
  const typicalMs = getMedian(timings.map(({ ms }) => ms));
  const result = `${formatNumber(typicalMs)} ms typical, ${formatNumber(slowest.ms)} ms for the slowest of ${cases.length} (${slowest.name})`;
  report({ title, result, ...checkMaximum(slowest.ms, targetMs, ' ms') });
}

export function benchmarkQueries(report: Reporter): Promise<void> {
  return BenchmarkEnvironment.use({ channelCount: 8 }, async (environment) => {
    const { directory } = environment;
    const toCommandCases = (cases: string[][]): QueryCase[] =>
      cases.map((args) => [args.join(' '), () => runCommand(directory, ...args)]);
    await reportSlowestCase(
      report,
      'A read-only command, whole process, empty store',
      150,
      toCommandCases(COMMANDS.slice(0, 3)),
    );

    await runCommand(
      directory,
      'ingest',
      await writeUpdatesFile(environment, await seedFinishedPublications(environment), MILLION),
    );
    const size = 'at 1,000,000 messages and publications';
    await reportSlowestCase(report, `A read-only command, whole process, ${size}`, 150, toCommandCases(COMMANDS));
    await withLibrary(directory, ({ call }) => {
      const calls = QUERIES.map(
        ([name, input]): QueryCase => [`${name} ${JSON.stringify(input)}`, () => call(name, input)],
      );
      return reportSlowestCase(report, `List, show and search by the library, ${size}`, 50, calls);
    });

    const { url } = await environment.startService(['daemon']);
    const toRequestCases = (paths: string[]): QueryCase[] => paths.map((path) => [path, () => sendRequest(url + path)]);
    const apiPaths = QUERIES.map(
      ([name, input]) => `/v1/${name.replace('.list', '').replace('.', '/')}?${new URLSearchParams(input)}`,
    );
    await reportSlowestCase(report, 'The same over HTTP', 50, toRequestCases(apiPaths));
    const midnights = Array.from({ length: 15 }, (_, day) => (Math.ceil(Date.now() / DAY) - 14 + day) * DAY);
    const pagePaths = [
      '',
      'page/overview',
      'page/posts',
      `page/posts?query=${getWord(2)}`,
      `page/activity?midnights=${midnights}`,
      'metrics',
    ];
    await reportSlowestCase(
      report,
      "The console's requests, and the metrics",
      50,
      toRequestCases(pagePaths.map((path) => `/${path}`)),
    );
  });
}
