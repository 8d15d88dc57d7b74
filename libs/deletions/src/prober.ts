import { getErrorMessage, SECOND, withLease } from '@tgmirror/base';
import { type Probe, REPEATABLE } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';
import { enrolAllSources, enrolSourceBatch } from './enrolment.ts';
import { investigateChat } from './investigation.ts';
import { ProbeSession, SCHEDULED_RATE, URGENT_RATE } from './probe-session.ts';
import { hasCapacity, type Rate } from './schedule.ts';
import { isProbeEnabled } from './watched-post.ts';

const LEASE_NAME = 'deletions';
const PASS_INTERVAL_MS = SECOND;

/** A new post is first probed this long after it is planned, when its own publish request has been sent. */
const FIRST_PROBE_DELAY_MS = 50;

const MAX_ROWS_PER_PASS = 50;
const MAX_POSTS_PER_INVESTIGATION = 10;

/**
 * Probes the posts that are due, as far as the rate allows, and returns their number. Any process may call it: a lease
 * admits one at a time. Writes nothing if nothing is due.
 */
export async function runProbePass(deps: DeletionDeps, signal = new AbortController().signal): Promise<number> {
  const { store, clock, config, owner } = deps;
  if (!isProbeEnabled(config) || !isPassDue(deps)) return 0;
  const ttlMs = config.timing.lease_seconds * SECOND;
  const probedCount = await withLease(
    {
      clock,
      acquire: () =>
        store.write((transaction) => {
          deps.planner.routing.syncConfiguration(transaction);
          enrolSourceBatch(transaction);
          return transaction.leases.claim(LEASE_NAME, owner, ttlMs);
        }, REPEATABLE),
      getTtlMs: () => ttlMs,
      renew: (lease) => store.write(({ leases }) => leases.renew(lease, ttlMs), REPEATABLE),
      release: (lease) => store.write(({ leases }) => leases.release(lease), REPEATABLE),
    },
    async (lease, guard) => {
      const session = new ProbeSession(deps, { guard, signal, isFenceValid: ({ leases }) => leases.isHeld(lease) });
      await probeDuePosts(session);
      return session.probedCount;
    },
  );
  return probedCount ?? 0;
}

/** Runs passes on this process's timers, independently of Redis. */
export function startProber(deps: DeletionDeps): { close(): Promise<unknown> } {
  const { clock, log, planner } = deps;
  const stopping = new AbortController();
  const { signal } = stopping;
  let newWork = new AbortController();
  planner.addSourceListener(() => newWork.abort());

  async function runPasses(): Promise<void> {
    let lastError: string | undefined;
    while (!signal.aborted) {
      newWork = new AbortController();
      const reason = await runProbePass(deps, signal).then(() => undefined, getErrorMessage);
      if (reason && reason !== lastError) log.warn({ reason }, 'the deletion probe failed');
      lastError = reason;
      // A post must be found once before it can be retracted, so its first probe does not wait for the interval.
      await clock.sleep(PASS_INTERVAL_MS, AbortSignal.any([signal, newWork.signal]));
      await clock.sleep(FIRST_PROBE_DELAY_MS, signal);
    }
  }
  const running = runPasses();
  return {
    close() {
      stopping.abort();
      return running;
    },
  };
}

function isPassDue(deps: DeletionDeps): boolean {
  const { deletions, leases } = deps.store;
  const now = deps.clock.now();
  if (deletions.getProberState().backoffUntil > now || !isWithinRate(deps, URGENT_RATE)) return false;
  const hasWork =
    deletions.probes.hasUnenrolled() ||
    (deletions.probes.hasDue(now) && (listDueInvestigations(deps).length > 0 || !!findNextProbe(deps, new Set())));
  return hasWork && leases.getState(LEASE_NAME) !== 'held';
}

const isWithinRate = ({ store, clock }: DeletionDeps, rate: Rate): boolean =>
  hasCapacity(rate, store.deletions.getProberState().pacedUntil, clock.now());

const listDueInvestigations = ({ store, clock }: DeletionDeps): Probe[] =>
  store.deletions.probes.listByState('missing').filter(({ dueAt }) => (dueAt ?? 0) <= clock.now());

/** The newest due post that is not in `handledIds`, if the rate allows its probe. */
function findNextProbe(deps: DeletionDeps, handledIds: ReadonlySet<number>): Probe | undefined {
  const probe = deps.store.deletions.probes
    .listDue(deps.clock.now(), MAX_ROWS_PER_PASS)
    .find(({ sourceId, state }) => state !== 'missing' && !handledIds.has(sourceId));
  return probe && isWithinRate(deps, probe.probedAt === null ? URGENT_RATE : SCHEDULED_RATE) ? probe : undefined;
}

/** Investigations come first, then the newest posts, including those that arrive during the pass. */
async function probeDuePosts(session: ProbeSession): Promise<void> {
  const { deps } = session;
  for (const [chatId, chatProbes] of Map.groupBy(listDueInvestigations(deps), ({ chatId }) => chatId)) {
    if (!session.isActive() || !isWithinRate(deps, URGENT_RATE)) return;
    await investigateChat(session, chatId, chatProbes.slice(0, MAX_POSTS_PER_INVESTIGATION));
  }
  const handledIds = new Set<number>();
  while (handledIds.size < MAX_ROWS_PER_PASS && session.isActive()) {
    await enrolAllSources(deps.store);
    const probe = findNextProbe(deps, handledIds);
    if (!probe) return;
    handledIds.add(probe.sourceId);
    const post = await session.loadOrSkip(probe);
    if (post) await session.probe(post);
  }
}
