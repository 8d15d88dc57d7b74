import type { ProviderName } from '@tgmirror/config';
import { createPublishJobId, type JobData } from '@tgmirror/queue';
import type { Account, Source, Store, Transaction } from '@tgmirror/store';
import { formatRef } from '@tgmirror/telegram';
import { getAccountLeaseName, isRunnable } from './account-state.ts';
import { listDuePublications } from './publication-queue.ts';

/** A job that was scheduled less than this long ago may not have reached the queue yet. */
const JOB_ARRIVAL_GRACE_MS = 500;

export interface PublishJob {
  kind: 'publish';
  provider: ProviderName;
  jobId: string;
  data: JobData<'publish'>;
}

/** A job to enqueue. Listeners receive it after the commit. If none does, the sweep finds the work. */
export type ScheduledJob = PublishJob | { kind: 'album'; dueAt: number };

/** The publication that a job is named after. */
interface JobTrigger {
  source: Source;
  revision: number;
  /** The post has just arrived from Telegram, and no caller waits to publish it itself. */
  isNewPost?: boolean;
}

/** Schedules one publish job for an account that has due work, and neither a job nor a running session. */
export class PublishJobScheduler {
  readonly #store: Store;
  readonly #listeners = new Set<(job: ScheduledJob) => void>();
  readonly #newPostListeners = new Set<(job: PublishJob) => void>();

  constructor(store: Store) {
    this.#store = store;
  }

  addListener(listener: (job: ScheduledJob) => void): void {
    this.#listeners.add(listener);
  }

  /** `listener` receives the job for a new post before the commit, which any write that it starts will share. */
  addNewPostListener(listener: (job: PublishJob) => void): void {
    this.#newPostListeners.add(listener);
  }

  /** Schedules a job for `dueTrigger` (default: the account's first due publication), unless the account has one. */
  schedule(transaction: Transaction, accountId: number, dueTrigger?: JobTrigger): void {
    const { accounts } = transaction.social;
    const now = transaction.clock.now();
    const account = accounts.findSchedulable(accountId);
    const trigger = account && (dueTrigger ?? this.#findFirstDue(accountId, now));
    if (!account || !trigger) return;
    const { source, revision } = trigger;
    const jobSequence = account.jobSequence + 1;
    const jobId = createPublishJobId({ accountId, sourceKey: source.key, revision, jobSequence });
    accounts.recordJob(accountId, { jobSequence, scheduledAt: now, jobId });
    const ref = formatRef(source.chatId, source.messageId);
    const data = { account: account.name, ref, source_key: source.key, revision };
    const job: PublishJob = { kind: 'publish', provider: account.provider, jobId, data };
    this.emit(transaction, job);
    // A claim that a listener releases unused would end the account's record of outages.
    if (trigger.isNewPost && !account.backoffKind) for (const listener of this.#newPostListeners) listener(job);
  }

  /** Clears the record of the account's job or session, and schedules a new job if work is due. */
  reschedule(transaction: Transaction, accountId: number): void {
    transaction.social.accounts.clearJob(accountId);
    this.schedule(transaction, accountId);
  }

  /** Whether `account` has due work and no lease holder, and any job for it has had time to reach the queue. */
  hasUnclaimedWork(account: Account): boolean {
    const { leases, db } = this.#store;
    const now = db.clock.now();
    if (!isRunnable(account, now) || (account.scheduledAt ?? 0) > now - JOB_ARRIVAL_GRACE_MS) return false;
    if (leases.getState(getAccountLeaseName(account.id)) === 'held') return false;
    return this.#findFirstDue(account.id, now) !== undefined;
  }

  /** Passes `job` to the listeners if `transaction` commits. */
  emit(transaction: Transaction, job: ScheduledJob): void {
    transaction.onTransactionEnd({
      committed: () => {
        for (const listener of this.#listeners) listener(job);
      },
    });
  }

  #findFirstDue(accountId: number, now: number): JobTrigger | undefined {
    const { social } = this.#store;
    const id =
      social.attempts.findDueLateWrite(accountId, now)?.publicationId ??
      listDuePublications(social, accountId, now, 1)[0]?.id ??
      social.unverifiedPublications.listDueIds(accountId, now, 1)[0];
    const publication = id === undefined ? undefined : social.publications.get(id);
    const source = publication && social.sources.get(publication.sourceId);
    return source && { source, revision: publication.revision };
  }
}
