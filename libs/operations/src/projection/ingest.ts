import { UserError } from '@tgmirror/base';
import {
  addIngestCounts,
  BATCH_SIZE,
  type Chunks,
  createIngestCounts,
  type EncodedUpdate,
  encodeUpdate,
  type IngestCounts,
  parseUpdate,
  readUpdateBatches,
  readUpdatesFile,
  type UpdatesFile,
  unwrapUpdates,
} from '@tgmirror/ingest';
import type { Update } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import { startRoutes } from '../mirroring/route-usernames.ts';

export interface IngestOptions {
  /** Plan the messages for mirroring, as live traffic. */
  mirror?: boolean;
  /** Recorded in the audit log. */
  source?: string;
}

/**
 * Projects the updates in a stream of any length, and resolves after the last commit. An invalid line causes an error
 * that names it; the updates before it are stored, and ingesting them again changes nothing.
 */
export async function ingestStream(
  context: OperationContext,
  input: Chunks | UpdatesFile,
  options: IngestOptions = {},
): Promise<IngestCounts> {
  const size = getBatchSize(options);
  const batches = isChunks(input) ? readUpdateBatches(input, size, context.clock) : readUpdatesFile(input, size);
  let counts = createIngestCounts();
  try {
    for await (const batch of batches) counts = addIngestCounts(counts, await ingestBatch(context, batch, options));
    return counts;
  } catch (error) {
    const processedCount = counts.stored + counts.repeated;
    if (!(error instanceof UserError) || processedCount === 0) throw error;
    const message = `${error.message.replace(/\.?$/, '.')} Updates stored before it: ${processedCount}; it is safe to ingest them again.`;
    throw new UserError(error.code, message, { ...error.details, ...counts });
  }
}

export async function ingestUpdates(
  context: OperationContext,
  { updates, mirror }: ParsedInput<'ingest'>,
): Promise<IngestCounts> {
  const pending = unwrapUpdates(updates).map(parseUpdateAtIndex);
  let counts = createIngestCounts();
  const size = getBatchSize({ mirror });
  while (pending.length > 0)
    counts = addIngestCounts(counts, await ingestBatch(context, pending.splice(0, size).map(encodeUpdate), { mirror }));
  return counts;
}

const isChunks = (input: Chunks | UpdatesFile): input is Chunks =>
  Symbol.asyncIterator in input || Symbol.iterator in input;

const getBatchSize = ({ mirror }: IngestOptions): number => (mirror ? BATCH_SIZE.mirrored : BATCH_SIZE.stored);

async function ingestBatch(
  context: OperationContext,
  updates: EncodedUpdate[],
  { mirror, source = 'ingest' }: IngestOptions,
): Promise<IngestCounts> {
  if (mirror) await startRoutes(context);
  return context.ingester.acceptEncoded(updates, { source, mirror: mirror ? { via: 'feed' } : undefined });
}

function parseUpdateAtIndex(value: unknown, index: number): Update {
  try {
    return parseUpdate(value);
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `updates[${index}]: ${error.message}`) : error;
  }
}
