import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BenchmarkEnvironment } from './environment.ts';
import { createHistoryUpdate, writeUpdatesFile } from './history.ts';
import { checkMaximum, checkMinimum, formatNumber, measureRate, type Reporter } from './measurement.ts';
import { runCommand, sendRequest, withLibrary } from './product.ts';
import { corpus } from './workload.ts';

const MESSAGE_COUNT = 100_000;
const BATCH_SIZE = 1000;
const EXPORT_BYTES = 200 * 2 ** 20;

async function reportIngestRate(
  report: Reporter,
  title: string,
  messageCount: number,
  run: () => Promise<unknown>,
): Promise<void> {
  const rate = await measureRate(messageCount, run);
  report({ title, result: `${formatNumber(rate)} messages/s`, ...checkMinimum(rate, 12_000, '/s') });
}

export function benchmarkIngest(report: Reporter): Promise<void> {
  return BenchmarkEnvironment.use({ channelCount: 8 }, async (environment) => {
    const file = await writeUpdatesFile(environment, 0, MESSAGE_COUNT);
    const formatTitle = (interfaceName: string): string =>
      `Ingest of ${formatNumber(MESSAGE_COUNT)} messages, ${interfaceName}`;
    await reportIngestRate(report, formatTitle('by the command'), MESSAGE_COUNT, () =>
      runCommand(environment.directory, 'ingest', file),
    );

    const batches = Array.from({ length: MESSAGE_COUNT / BATCH_SIZE }, (_, batch) =>
      Array.from({ length: BATCH_SIZE }, (_, index) => createHistoryUpdate(environment, batch * BATCH_SIZE + index)),
    );
    const reportBatchedRate = (interfaceName: string, send: (updates: object[]) => Promise<unknown>): Promise<void> =>
      reportIngestRate(
        report,
        formatTitle(`${formatNumber(BATCH_SIZE)} a call, ${interfaceName}`),
        MESSAGE_COUNT,
        async () => {
          for (const updates of batches) await send(updates);
        },
      );
    const { url } = await environment.startService(['daemon'], environment.writeConfig({}, 'http'));
    await reportBatchedRate('over HTTP', (updates) => sendRequest(`${url}/v1/updates`, updates));
    await withLibrary(environment.writeConfig({}, 'library'), ({ call }) =>
      reportBatchedRate('by the library', (updates) => call('ingest', { updates })),
    );
  });
}

export function benchmarkImport(report: Reporter): Promise<void> {
  return BenchmarkEnvironment.use({ channelCount: 1 }, async ({ directory }) => {
    let messageCount = 0;
    function* generateExport(): Generator<string> {
      yield '{\n "name": "News",\n "type": "public_channel",\n "id": 1000000001,\n "messages": [\n';
      for (let bytes = 0; bytes < EXPORT_BYTES;) {
        const entry = `${messageCount > 0 ? ',\n' : ''}${JSON.stringify(createExportedMessage(++messageCount), null, 1)}`;
        bytes += Buffer.byteLength(entry);
        yield entry;
      }
      yield '\n ]\n}';
    }
    const file = join(directory, 'result.json');
    await pipeline(generateExport, createWriteStream(file, { highWaterMark: 2 ** 20 }));
    let peakMb = 0;
    await reportIngestRate(
      report,
      `Import of a 200 MB export, ${formatNumber(messageCount)} messages`,
      messageCount,
      async () => {
        ({ peakMb } = await runCommand(directory, 'import', file));
      },
    );
    report({
      title: 'The same, peak memory',
      result: `${formatNumber(peakMb)} MB`,
      ...checkMaximum(peakMb, 300, ' MB'),
    });
  });
}

/** Returns a message in Telegram Desktop's format, which has the text in both `text` and `text_entities`. */
function createExportedMessage(id: number): object {
  const seconds = 1_500_000_000 + id * 60;
  const runs = corpus
    .generatePost()
    .split(/(https:\S+|#\S+)/)
    .flatMap((text, index) =>
      text ? { type: index % 2 ? (text[0] === '#' ? 'hashtag' : 'link') : 'plain', text } : [],
    );
  return {
    id,
    type: 'message',
    date: new Date(seconds * 1000).toISOString().slice(0, 19),
    date_unixtime: String(seconds),
    from: 'News',
    from_id: 'channel1000000001',
    text: runs.map((run) => (run.type === 'plain' ? run.text : run)),
    text_entities: runs,
  };
}
