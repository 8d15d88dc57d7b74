import { type Lease, SECOND, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import {
  applySuspension,
  bindRemoteAccount,
  getAccountLeaseName,
  isRunnable,
  type Planner,
  type Routing,
} from '@tgmirror/planning';
import type { Identity, ProviderData } from '@tgmirror/provider-sdk';
import {
  applyEvent,
  applyVerification,
  type PublishTask,
  shiftJsonTimes,
  type VerificationResult,
} from '@tgmirror/publication';
import type {
  AccountClaim,
  AccountLease,
  AccountSuspension,
  ClaimRequest,
  ConfirmedWrite,
  LoadOptions,
  LoginClaim,
  PublicationChange,
  PublishStore,
  RemoteIdLookup,
  WriteBatch,
  WriteResult,
} from '@tgmirror/publisher';
import { getAccountSpending, REPEATABLE, type Store, type Transaction } from '@tgmirror/store';
import { recordInterruptedPreparations } from './interrupted-preparations.ts';
import { loadPublishTasks } from './load-publish-tasks.ts';
import { shiftBatchTimes } from './shift-batch-times.ts';
import { claimVerifications } from './verifications.ts';

/** `readMedia` is injected, because it makes requests to Telegram. */
export interface SqlitePublishStoreOptions extends Pick<PublishStore, 'readMedia'> {
  store: Store;
  routing: Routing;
  planner: Planner;
  config: Config;
}

/** The `PublishStore` of a process that has the database file. */
export class SqlitePublishStore implements PublishStore {
  readonly readMedia: PublishStore['readMedia'];
  readonly #options: SqlitePublishStoreOptions;
  readonly #store: Store;
  readonly #timing: AccountClaim['timing'];

  constructor(options: SqlitePublishStoreOptions) {
    const { lease_seconds, reconcile_seconds, max_age_seconds } = options.config.timing;
    this.readMedia = options.readMedia;
    this.#options = options;
    this.#store = options.store;
    this.#timing = {
      leaseMs: lease_seconds * SECOND,
      reconcileMs: reconcile_seconds * SECOND,
      maxAgeMs: max_age_seconds * SECOND,
    };
  }

  async listAccounts(): ReturnType<PublishStore['listAccounts']> {
    return Object.entries(this.#options.config.accounts).map(([name, { provider }]) => ({ name, provider }));
  }

  claim({ account: name, credentials, owner, evenIfIdle }: ClaimRequest): Promise<AccountClaim | undefined> {
    return this.#write((transaction) => {
      const { social, leases, clock } = transaction;
      this.#options.routing.syncConfiguration(transaction);
      const now = clock.now();
      const account = social.accounts.findByName(name);
      if (!account) {
        throw new UserError(
          'config',
          `The store's configuration has no account named "${name}". Run \`tgmirror reload\`.`,
        );
      }
      if (!this.#options.routing.acceptsCredentials(name, credentials)) return undefined;
      const leaseState = leases.getState(getAccountLeaseName(account.id));
      if (leaseState === 'held') return undefined;

      social.attempts.markAbandoned(account.id, now);
      recordInterruptedPreparations(transaction, account);
      const tasks = isRunnable(account, now) ? this.#loadTasks(account.id) : undefined;
      const verifications = tasks ? claimVerifications(transaction, account.id, now) : [];
      const shouldClaim = tasks && (tasks.length > 0 || verifications.length > 0 || evenIfIdle);
      const lease = shouldClaim && leases.claim(getAccountLeaseName(account.id), owner, this.#timing.leaseMs);
      if (!lease) return void this.#options.planner.scheduler.reschedule(transaction, account.id);
      social.accounts.startSession(account, leaseState === 'expired');
      return {
        lease: { ...lease, accountId: account.id, credentials, clockSetting: clock.getSetting() },
        now,
        timing: this.#timing,
        remoteId: account.remoteId,
        outages: account.outages,
        spending: getAccountSpending(account),
        lastTimestamp: account.lastTimestamp,
        tasks,
        verifications,
      };
    });
  }

  renew(lease: Lease): Promise<boolean> {
    return this.#write(({ leases }) => leases.renew(lease, this.#timing.leaseMs));
  }

  bind(lease: AccountLease, identity: Identity): Promise<boolean> {
    return this.#write(
      (transaction) =>
        transaction.leases.isHeld(lease) && bindRemoteAccount(transaction, this.#options.planner, lease, identity),
    );
  }

  async load(lease: AccountLease, options?: LoadOptions): Promise<PublishTask[]> {
    const { social, leases, db } = this.#store;
    return db.read(() => {
      // After a clock step the session's time no longer fits the stored ones, so a new session continues.
      const isCurrent = leases.isHeld(lease) && db.clock.getStepMsSince(lease.clockSetting) === 0;
      const account = isCurrent ? social.accounts.get(lease.accountId) : undefined;
      return account && isRunnable(account, db.clock.now()) ? this.#loadTasks(account.id, options) : [];
    });
  }

  write(lease: AccountLease, batch: WriteBatch): Promise<WriteResult> {
    const { accountId } = lease;
    return this.#write((transaction) => {
      const { social, leases, clock } = transaction;
      // A session keeps the time of its claim, and runs on from it monotonically.
      const shifted = shiftBatchTimes(batch, clock.getStepMsSince(lease.clockSetting));
      const { changes, attemptStart } = shifted;
      if (!social.accounts.advanceBatchSequence(accountId, lease, shifted))
        return leases.isHeld(lease) ? 'rejected' : 'lost';
      for (const change of changes) this.#applyChange(transaction, accountId, change);
      if (!attemptStart) return 'written';
      const { id: publicationId, rowVersion, attempt } = attemptStart;
      return social.attempts.start({ publicationId, accountId }, rowVersion, attempt) ? 'written' : 'rejected';
    });
  }

  recordLateWrites({ accountId, clockSetting }: AccountLease, writes: ConfirmedWrite[]): Promise<void> {
    return this.#write((transaction) => {
      const { social, clock } = transaction;
      for (const write of shiftJsonTimes(writes, clock.getStepMsSince(clockSetting)))
        social.attempts.addLateWrite({ publicationId: write.publicationId, accountId }, write, clock.now());
      this.#options.planner.scheduler.schedule(transaction, accountId);
    });
  }

  async lookUpRemoteIds({ accountId }: AccountLease, remoteIds: string[]): Promise<RemoteIdLookup> {
    const { attempts } = this.#store.social;
    const owners: RemoteIdLookup['owners'] = {};
    for (const remoteId of remoteIds) {
      const owner = attempts.findPublicationId(accountId, remoteId);
      if (owner !== undefined) owners[remoteId] = owner;
    }
    const lateWrites = attempts.listLateWrites(accountId).map((row) => [row.lateWrite.copy.id, row.publicationId]);
    return {
      owners,
      lateWriteOwners: Object.fromEntries(lateWrites),
      attempts: attempts.listOpen(accountId).map((row) => row.attempt),
    };
  }

  release(lease: AccountLease, suspension?: AccountSuspension): Promise<void> {
    return this.#write((transaction) => {
      const { social, leases } = transaction;
      const account = social.accounts.get(lease.accountId);
      if (!account || !leases.release(lease)) return;
      const stepMs = transaction.clock.getStepMsSince(lease.clockSetting);
      if (account.preparingIds) social.accounts.update(account.id, { preparingIds: null });
      applySuspension(transaction, account, lease.credentials, shiftJsonTimes(suspension, stepMs));
      this.#options.planner.scheduler.reschedule(transaction, account.id);
    });
  }

  recordVerifications(results: VerificationResult[]): Promise<void> {
    return this.#write(({ social: { publications } }) => {
      for (const result of results) {
        const publication = publications.get(result.id);
        if (publication) publications.update(publication, applyVerification(publication, result));
      }
    });
  }

  async claimLogin({ credentials, owner, stale }: Parameters<PublishStore['claimLogin']>[0]): Promise<LoginClaim> {
    const login = this.#store.social.logins.findFresh(credentials, stale);
    if (login) return { kind: 'ready', login };
    return this.#write(({ social }) => social.logins.claim(credentials, owner, stale, this.#timing.leaseMs));
  }

  saveLogin(lease: Lease, credentials: string, login?: ProviderData): Promise<void> {
    return this.#write(({ social }) => social.logins.save(lease, credentials, login));
  }

  #write<T>(callback: (transaction: Transaction) => T): Promise<T> {
    return this.#store.write(callback, REPEATABLE);
  }

  #loadTasks(accountId: number, options?: LoadOptions): PublishTask[] {
    return loadPublishTasks(this.#store.social, this.#options.routing, accountId, this.#store.db.clock.now(), options);
  }

  #applyChange({ social, clock }: Transaction, accountId: number, change: PublicationChange): void {
    const { id, rowVersion, remoteState, attempt, result, remoteId, pendingWrite, lateWriteUpdate } = change;
    const { attempts, publications } = social;
    const ref = { publicationId: id, accountId };
    publications.recordResult(id, rowVersion, remoteState, result);
    if (change.pacing) {
      social.accounts.update(accountId, { [change.pacing.field]: clock.now() + change.pacing.intervalMs });
    }
    if (attempt !== undefined) attempts.save(ref, attempt);
    if (remoteId !== undefined) attempts.recordRemoteId(ref, remoteId);
    if (pendingWrite) attempts.addLateWrite(ref, pendingWrite, pendingWrite.dueAt);
    if (lateWriteUpdate) attempts.completeLateWrite(lateWriteUpdate.id, lateWriteUpdate.dueAt);

    const publication = lateWriteUpdate?.isApplied && publications.get(id);
    if (publication) publications.update(publication, applyEvent(publication, 'late-write-applied', clock.now()));
  }
}
