import { SECOND, UserError } from '@tgmirror/base';
import {
  type ExcerptQuery,
  type FleetStatus,
  findStoreProblem,
  getFleetStatus,
  getPostExcerpt,
  listRunningProcesses,
  type OperationContext,
  type ProcessInfo,
  type PublicationRow,
  toPublicationRow,
} from '@tgmirror/operations';
import { getIntakeState, type IntakeState } from '@tgmirror/polling';

/** The queries behind health checks, metrics and Bull Board. */
export interface MonitoringService {
  /** The result of the `status` operation, read from one snapshot of the database. */
  getStatus(): FleetStatus;
  getIntakeState(): IntakeState;
  listRunningProcesses(): ProcessInfo[];
  /** Rejects if the database rejects a write, or recently has. Writes at most once a second. */
  checkWritable(): Promise<void>;
  /** The current time, read under the write lock: every change with an earlier timestamp is committed. */
  getCommittedTime(): Promise<number>;
  /** The milliseconds from planning to publication of each live post that `account` published in `[from, to)`. */
  listPublishLatencies(account: string, from: number, to: number): number[];
  listSourcePublications(sourceKey: string): PublicationRow[];
  /** The post's first words. Empty if the post is unknown or erased. */
  getPostExcerpt(query: ExcerptQuery): string;
}

export function createMonitoringService(context: OperationContext): MonitoringService {
  const { store, clock, owner } = context;
  const { accounts, reports, sources, publications } = store.social;
  return {
    getStatus: () => store.db.read(() => getFleetStatus(context)),
    getIntakeState: () => getIntakeState(context),
    listRunningProcesses: () => listRunningProcesses(context),
    async checkWritable() {
      await store.write(({ leases }) => leases.claim('readiness', owner, SECOND));
      // On a full disk, a write this small can still fit in the log.
      const problem = findStoreProblem(context);
      if (problem) throw new UserError('unavailable', problem);
    },
    getCommittedTime: () => store.write(() => clock.now()),
    listPublishLatencies(account, from, to) {
      const accountId = accounts.findIdByName(account);
      return accountId === undefined ? [] : reports.listLatencies(accountId, from, to);
    },
    getPostExcerpt: (query) => getPostExcerpt(context, query),
    listSourcePublications(sourceKey) {
      const source = sources.find(sourceKey);
      return (source ? publications.listBySource(source.id) : []).map((row) => toPublicationRow(context, row));
    },
  };
}
