import { getErrorMessage, type Logger } from '@tgmirror/base';
import type { Planner } from '@tgmirror/planning';
import { type Projector, StoreUnavailableError, type Transaction } from '@tgmirror/store';
import type { PlannedUpdate } from './download-queue.ts';
import type { MediaPolicy } from './media/media-policy.ts';
import type { UnroutedQuota } from './unrouted-quota.ts';
import { getMirrorableMessage } from './update.ts';

/** The number of updates with each outcome. */
export interface IngestCounts {
  stored: number;
  /** Duplicates, which were not stored again. */
  repeated: number;
  /** Left in the inbox with an error. */
  parked: number;
  /** Updates of unrouted chats that `telegram.record` or the unrouted quota excluded. */
  dropped: number;
}

export const createIngestCounts = (): IngestCounts => ({ stored: 0, repeated: 0, parked: 0, dropped: 0 });

export function addIngestCounts(a: IngestCounts, b: IngestCounts): IngestCounts {
  return {
    stored: a.stored + b.stored,
    repeated: a.repeated + b.repeated,
    parked: a.parked + b.parked,
    dropped: a.dropped + b.dropped,
  };
}

/** Runs `work` in a repeatable write. Resolves to undefined if another process holds the ingest lease. */
export type WriteFunction = <T>(work: (transaction: Transaction) => T) => Promise<T | undefined>;

export interface CommitterOptions {
  log: Logger;
  planner: Planner;
  media: MediaPolicy;
  quota: UnroutedQuota;
}

/** Projects pending updates, as many as possible in one transaction. */
export class Committer {
  readonly #options: CommitterOptions;

  constructor(options: CommitterOptions) {
    this.#options = options;
  }

  /**
   * Bisects a failing batch until the failing update is isolated, and parks that update. A `StoreUnavailableError` is
   * not caused by an update: it is rethrown, and the rest of the batch is not attempted.
   */
  async commit(batch: PlannedUpdate[], write: WriteFunction): Promise<IngestCounts> {
    try {
      return await this.commitWith(write, () => batch);
    } catch (error) {
      const [first, second] = batch;
      if (error instanceof StoreUnavailableError || !first) throw error;
      if (!second) {
        const counts = await write((transaction) => this.#park(transaction, first, getErrorMessage(error)));
        return counts ?? createIngestCounts();
      }
      const half = Math.ceil(batch.length / 2);
      return addIngestCounts(
        await this.commit(batch.slice(0, half), write),
        await this.commit(batch.slice(half), write),
      );
    }
  }

  /** Projects the updates that `selectBatch` returns inside the transaction. Rejects if any of them fails. */
  async commitWith(write: WriteFunction, selectBatch: () => PlannedUpdate[]): Promise<IngestCounts> {
    const result = await write((transaction) =>
      transaction.telegram.project((projector) => ({
        counts: transaction.social.publications.deferInserts(() =>
          this.#project(transaction, selectBatch(), projector),
        ),
        replacedFiles: projector.replacedFiles,
      })),
    );
    if (result?.replacedFiles.size) await this.#options.media.removeUnused(result.replacedFiles);
    return result?.counts ?? createIngestCounts();
  }

  #project(transaction: Transaction, batch: PlannedUpdate[], projector: Projector): IngestCounts {
    const { planner, media, quota } = this.#options;
    const counts = createIngestCounts();
    for (const pending of batch) {
      const { inboxId, received, plans, validationError, mirror: request } = pending;
      if (validationError) {
        counts.parked += this.#park(transaction, pending, validationError).parked;
        continue;
      }
      if (inboxId !== undefined && !transaction.telegram.inbox.take(inboxId)) continue;
      const quotaBytes = quota.admitUpdate(transaction, pending);
      if (quotaBytes === undefined) {
        counts.dropped += 1;
        continue;
      }
      const { isDuplicate, projectedVersion } = projector.projectUpdate(received, quotaBytes, (file) =>
        media.resolveStorage(file, plans.get(file.key)),
      );
      counts[isDuplicate ? 'repeated' : 'stored'] += 1;
      const mirrorable = request && getMirrorableMessage(received.update);
      if (!request || !mirrorable) continue;
      const { message, isEdit } = mirrorable;
      const queuedAt = inboxId === undefined ? undefined : received.receivedAt;
      planner.planMessage(transaction, { message, isEdit, request, queuedAt, projectedVersion });
    }
    return counts;
  }

  #park(transaction: Transaction, { inboxId, received, mirror }: PlannedUpdate, error: string): IngestCounts {
    const { log } = this.#options;
    const { inbox } = transaction.telegram;
    const { update, botId, source } = received;
    for (const id of inboxId === undefined ? inbox.add([update], { botId, source, mirror }) : [inboxId]) {
      inbox.park(id, error);
      transaction.onTransactionEnd({
        committed: () => log.warn({ id, error }, 'An update is parked; see `tgmirror updates list --parked`'),
      });
    }
    return { ...createIngestCounts(), parked: 1 };
  }
}
