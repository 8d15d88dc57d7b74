import { type Chunks, shouldReadOnThread, type UpdatesFile } from '@tgmirror/ingest';
import { operations } from '@tgmirror/operations';
import type { Command } from 'commander';
import { withRuntime } from '../command-context.ts';
import { withExamples } from '../command-line.ts';
import { getFileSize, readChunks, STDIN, withFileErrors } from '../files.ts';
import { addNoPublishOption, publishPending, withBackgroundPublishing } from '../inline-publishing.ts';
import { addOperation } from '../operation-command.ts';
import { printResult } from '../output.ts';
import { formatCount } from '../terminal/format.ts';
import { ProgressBar } from '../terminal/progress-bar.ts';
import { formatImportSummary, formatIngestSummary } from '../views/projection.ts';

export function addIngestCommands(program: Command): void {
  const ingest = program
    .command('ingest')
    .description('Store Bot API updates from a file or a pipe')
    .argument('<file>', 'One update, an array, JSON Lines or a getUpdates reply; - for standard input')
    .option('--mirror', 'Also publish the messages that match a route');
  withExamples(addNoPublishOption(ingest), ['ingest updates.jsonl', 'ingest - --mirror < updates.jsonl']).action(
    (file: string, { mirror }: { mirror?: boolean }) =>
      withRuntime(ingest, 'write', async (runtime) => {
        const progress = new ProgressBar('Ingesting');
        const ingestion = withFileErrors(file, () => runtime.ingestStream(openUpdates(file, progress), { mirror }));
        const counts = await (mirror ? withBackgroundPublishing(runtime, ingest, ingestion) : ingestion).finally(() =>
          progress.end(),
        );
        printResult(ingest, counts, formatIngestSummary(counts));
        if (mirror) await publishPending(runtime, ingest);
      }),
  );

  addOperation(program, 'import', {
    fields: { path: ['<export>', "The export's result.json, or its directory"] },
    examples: ['import ChatExport_2024-05-31/', 'import result.json --timezone Europe/Berlin'],
    run(_, input, { runtime }) {
      const progress = new ProgressBar('Importing');
      return withFileErrors(undefined, () =>
        runtime.importExport({
          ...operations.import.input.parse(input),
          onProgress: ({ bytesRead, totalBytes, messages }) =>
            progress.update(bytesRead / totalBytes, formatCount(messages, 'message')),
        }),
      ).finally(() => progress.end());
    },
    format: formatImportSummary,
  });
}

/** Reports no progress for a pipe, whose size is unknown. */
function openUpdates(file: string, progress: ProgressBar): Chunks | UpdatesFile {
  const size = file === STDIN ? 0 : (getFileSize(file) ?? 0);
  const onProgress = (bytesRead: number): void => {
    if (size > 0) progress.update(bytesRead / size, `${Math.round(bytesRead / 2 ** 20)} MB`);
  };
  return shouldReadOnThread(size) ? { path: file, onProgress } : readChunksWithProgress(file, onProgress);
}

async function* readChunksWithProgress(file: string, onProgress: (bytesRead: number) => void): AsyncGenerator<Buffer> {
  let bytesRead = 0;
  for await (const chunk of readChunks(file)) {
    yield chunk;
    bytesRead += chunk.length;
    onProgress(bytesRead);
  }
}
