import { lazy, MINUTE, SECOND } from '@tgmirror/base';
import {
  applyEvent,
  deferUntilProbed,
  type PublicationEvent,
  type PublishTask,
  type RowTransition,
} from '@tgmirror/publication';
import { SqlitePublishStore, type SqlitePublishStoreOptions } from '@tgmirror/publish-store';
import type { AccountClaim, AccountLease, ClaimRequest, LoadOptions } from '@tgmirror/publisher';
import type { Probe, ProberState, Publication, Source } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { PreSendProbes } from './pre-send-probes.ts';
import { getPolicy, isProbeEnabled, toWatchedPost } from './watched-post.ts';

/**
 * A post is fresh, and is sent without a probe, if it has waited less than this. The limit is higher within a session,
 * where a post waits only for the others of a burst.
 */
const MAX_FRESH_WAIT_MS = { claim: SECOND, load: 5 * SECOND };

/** A post that is older than this is always probed. */
const MAX_FRESH_AGE_MS = MINUTE;

/** How long one probe serves all the accounts that publish the post. */
const RESULT_TTL_MS = SECOND;

/** How many posts are probed at once: few for a session's first batch, since its rate is not known yet. */
const FIRST_PROBE_COUNT = 4;
const MAX_CONCURRENT_PROBES = 24;

/** How long posts wait for Telegram's rate limit, before they are sent without a probe. */
const MAX_DEFERRAL_MS = MINUTE;

/** What to do with a task. `withhold`: its publication is held, deferred or retracted by `createTransition`. */
type Decision =
  | { kind: 'send' }
  | { kind: 'probe'; source: Source }
  | { kind: 'withhold'; createTransition(publication: Publication, now: number): RowTransition };

const SEND: Decision = { kind: 'send' };

const withholdWithEvent = (event: PublicationEvent): Decision => ({
  kind: 'withhold',
  createTransition: (publication, now) => applyEvent(publication, event, now),
});

/** The account that asks for tasks, and the call with which it does. */
interface TaskRequest {
  accountId: number;
  call: keyof typeof MAX_FRESH_WAIT_MS;
  maxProbeCount: number;
}

/** What is known of a post that is not fresh. `isSkippable`: it is sent without a probe if the rate allows none. */
interface Evidence {
  probe: Probe | undefined;
  prober: ProberState;
  isSkippable: boolean;
  now: number;
}

function takeWhile<T>(items: T[], predicate: (item: T) => boolean): T[] {
  const end = items.findIndex((item) => !predicate(item));
  return end < 0 ? items : items.slice(0, end);
}

/**
 * Gives the publisher a delayed or long-waiting post only after a probe. Remote workers get their tasks from it too.
 * A fresh post costs no statement and no request.
 */
export class ProbingPublishStore extends SqlitePublishStore {
  readonly #deps: DeletionDeps;
  readonly #probes: PreSendProbes;

  constructor(options: SqlitePublishStoreOptions, deps: DeletionDeps) {
    super(options);
    this.#deps = deps;
    this.#probes = new PreSendProbes(deps);
  }

  override async claim(request: ClaimRequest): Promise<AccountClaim | undefined> {
    const claim = await super.claim(request);
    if (!claim) return undefined;
    const { accountId } = claim.lease;
    const tasks = await this.#selectSendable(
      { accountId, call: 'claim', maxProbeCount: FIRST_PROBE_COUNT },
      claim.tasks,
    );
    return { ...claim, tasks };
  }

  override async load(lease: AccountLease, options?: LoadOptions): Promise<PublishTask[]> {
    const request = { accountId: lease.accountId, call: 'load', maxProbeCount: MAX_CONCURRENT_PROBES } as const;
    return this.#selectSendable(request, await super.load(lease, options));
  }

  /** Returns the leading tasks that may be sent. It probes only if there is none, so a fresh post never waits for it. */
  async #selectSendable(request: TaskRequest, tasks: PublishTask[]): Promise<PublishTask[]> {
    if (!isProbeEnabled(this.#deps.config)) return tasks;
    const decideBeforeProbes = this.#createDecider(request, tasks);
    const sendable = takeWhile(tasks, (task) => decideBeforeProbes(task).kind === 'send');
    if (sendable.length > 0 || tasks.length === 0) return sendable;

    const batch = tasks.slice(0, request.maxProbeCount);
    await Promise.all(
      batch.map((task) => {
        const decision = decideBeforeProbes(task);
        return decision.kind === 'probe' && this.#probes.run(decision.source);
      }),
    );
    const decide = this.#createDecider(request, tasks);
    const withheld = batch.filter((task) => decide(task).kind === 'withhold');
    if (withheld.length > 0) await this.#withhold(request, withheld);
    // A post whose probe has just failed is sent without a result.
    return takeWhile(
      tasks,
      (task) => !withheld.includes(task) && (batch.includes(task) || decide(task).kind === 'send'),
    );
  }

  #withhold(request: TaskRequest, tasks: PublishTask[]): Promise<void> {
    return this.#deps.store.write((transaction) => {
      // The prober may have found the post since, and nothing would release a publication that is held after that.
      const decide = this.#createDecider(request, tasks);
      for (const task of tasks) {
        const decision = decide(task);
        const publication = transaction.social.publications.get(task.id);
        if (decision.kind !== 'withhold' || publication?.rowVersion !== task.rowVersion) continue;
        const transition = decision.createTransition(publication, transaction.clock.now());
        this.#deps.planner.updatePublication(transaction, publication, transition);
      }
    });
  }

  /** Returns the function that decides about each of `tasks`, from the probe results that are stored at its first use. */
  #createDecider(request: TaskRequest, tasks: PublishTask[]): (task: PublishTask) => Decision {
    const { store, clock } = this.#deps;
    const now = clock.now();
    const getEvidence = lazy(() => {
      const probes = store.deletions.probes.listBySources(tasks.map(({ sourceId }) => sourceId));
      return {
        probes: new Map(probes.map((probe) => [probe.sourceId, probe])),
        prober: store.deletions.getProberState(),
      };
    });
    return (task) => {
      const need = getProbeNeed(task, MAX_FRESH_WAIT_MS[request.call], now);
      if (need === 'none') return SEND;
      const { probes, prober } = getEvidence();
      const isSkippable = need === 'within-rate' && !this.#probes.isInFlight(task.sourceId);
      return this.#decide(request, task, { probe: probes.get(task.sourceId), prober, isSkippable, now });
    };
  }

  /** The checks that need no statement come first, because nearly every post of a fast burst ends there. */
  #decide({ accountId }: TaskRequest, task: PublishTask, { probe, prober, isSkippable, now }: Evidence): Decision {
    const { store } = this.#deps;
    const { backoffUntil, failure, failingSince } = prober;
    const state = probe?.state ?? 'watched';
    const isBackingOff = backoffUntil > now;
    if (state === 'kept') return SEND;
    if (state === 'watched') {
      if (probe?.probedAt && Math.abs(now - probe.probedAt) < RESULT_TTL_MS) return SEND;
      if (isSkippable && !isBackingOff && !this.#probes.hasCapacity()) return SEND;
    }
    const source = store.social.sources.get(task.sourceId);
    if (!source || getPolicy(this.#deps, source, accountId) === 'ignore') return SEND;
    // The deletion was proven while the account had no route.
    if (state === 'deleted') return withholdWithEvent('source-deleted');
    if (state !== 'watched')
      return state === 'missing' && this.#isMissMeaningless(source) ? SEND : withholdWithEvent('source-missing');

    if (!isBackingOff) return { kind: 'probe', source };
    if (!toWatchedPost(store, source)) return SEND;
    if (failure !== 'rate-limited' || backoffUntil - Math.min(failingSince ?? now, now) > MAX_DEFERRAL_MS) return SEND;
    return { kind: 'withhold', createTransition: (publication) => deferUntilProbed(publication, backoffUntil) };
  }

  /** Whether the probe is known to report the chat's existing posts as missing. */
  #isMissMeaningless({ chatId }: Source): boolean {
    const { problem } = this.#deps.store.deletions.getChat(chatId);
    return problem === 'no-access' || problem === 'finds-nothing';
  }
}

/** Only the first send of a post that is not fresh needs a probe. */
function getProbeNeed(task: PublishTask, maxFreshWaitMs: number, now: number): 'none' | 'within-rate' | 'always' {
  const { waitingSince, style, post } = task;
  if (task.intent === 'retract' || task.lateWrite || task.attempt || task.remoteState.parts.length > 0) return 'none';
  if (waitingSince === null || style.delay_seconds > 0 || now - post.date * SECOND > MAX_FRESH_AGE_MS) return 'always';
  // A post's date is not comparable with a clock that is behind.
  if (now - waitingSince > MAX_FRESH_AGE_MS) return 'always';
  return now - waitingSince > maxFreshWaitMs ? 'within-rate' : 'none';
}
