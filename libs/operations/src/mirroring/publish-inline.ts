import { getAccountLeaseName, isRunnable } from '@tgmirror/planning';
import type { PublishSessionResult } from '@tgmirror/publisher';
import type { Publication } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import { resolveRouteUsernames } from './route-usernames.ts';

/*
 * Publishing from a process that is not a worker. It uses the same publishers and leases, so it is safe alongside a
 * running fleet, and unfinished work stays waiting for a worker.
 */

const LEASE_POLL_INTERVAL_MS = 25;

export interface CatchUpOptions {
  signal?: AbortSignal;
  /** Also waits between the posts of a paced backfill, until it ends or something else delays it. */
  waitForBackfill?: boolean;
  onSessionEnd?(result: PublishSessionResult): void;
}

/** Resolves when none of `publications` is due, and returns their current state. */
export async function publishAndWait(context: OperationContext, publications: Publication[]): Promise<Publication[]> {
  const { store, clock, config } = context;
  const reloadPublications = (list: Publication[]): Publication[] =>
    list.flatMap(({ id }) => store.social.publications.get(id) ?? []);

  if (publications.length > 0) await resolveRouteUsernames(context);
  const names = new Set(publications.flatMap(({ accountId }) => store.social.accounts.listNamesByAccount(accountId)));
  const configured = [...names].filter((name) => Object.hasOwn(config.accounts, name));
  await forEachAccount(configured, async (name) => {
    const firstId = store.social.accounts.findIdByName(name);
    const accountPublications = publications.filter(({ accountId }) => accountId === firstId);
    while (accountPublications.length > 0) {
      // The first login can rebind the name, with its publications, to another account id.
      const accountId = store.social.accounts.findIdByName(name);
      const isDue = (publication: Publication): boolean =>
        publication.accountId === accountId && publication.status === 'waiting' && publication.dueAt <= clock.now();
      if (accountId === undefined || !reloadPublications(accountPublications).some(isDue)) return;
      const isLeased = store.leases.getState(getAccountLeaseName(accountId)) === 'held';
      if (isLeased) await clock.sleep(LEASE_POLL_INTERVAL_MS);
      else if (
        (await runPublishSession(context, name)).outcome === 'idle' &&
        store.leases.getState(getAccountLeaseName(accountId)) !== 'held'
      )
        return;
    }
  });
  return reloadPublications(publications);
}

/** Publishes until nothing is due or a worker takes over. Waits for the debounce period of pending albums. */
export async function catchUp(
  context: OperationContext,
  { signal, waitForBackfill, onSessionEnd }: CatchUpOptions = {},
): Promise<void> {
  const { store, clock } = context;
  await resolveRouteUsernames(context);
  // A polled album is complete only after a later poll, which this function does not wait for.
  const albums = store.social.albums.listDueAlbums(Number.MAX_SAFE_INTEGER);
  const last = albums.findLast((album) => album.requests.every(({ via }) => via !== 'poll'));
  while (last && last.dueAt > clock.now() && !signal?.aborted) await clock.sleep(last.dueAt - clock.now(), signal);
  await flushDueAlbums(context);

  await forEachAccount(Object.keys(context.config.accounts), async (name) => {
    while (!signal?.aborted) {
      const result = await runPublishSession(context, name, signal);
      onSessionEnd?.(result);
      if (result.outcome === 'done') continue;
      const dueAt = waitForBackfill ? findPacedBackfillDueAt(context, name) : undefined;
      if (dueAt === undefined) return;
      await clock.sleep(Math.max(dueAt - clock.now(), LEASE_POLL_INTERVAL_MS), signal);
    }
  });
}

/** When the account's next backfill post is due, if only pacing delays it. */
function findPacedBackfillDueAt({ store, clock }: OperationContext, name: string): number | undefined {
  const account = store.social.accounts.findByName(name);
  if (!account || !isRunnable(account, clock.now())) return undefined;
  return store.social.waitingPublications.listHeads(account.id, 'backfill').find(({ cause }) => cause === 'paced')
    ?.dueAt;
}

/** Plans the albums that are complete, and returns their source keys. */
export async function flushDueAlbums({ mirroring }: OperationContext): Promise<string[]> {
  const { planner } = mirroring;
  if (planner.listFlushableAlbums().length === 0) return [];
  return mirroring.write((transaction) =>
    planner.listFlushableAlbums().flatMap((album) => planner.flushAlbum(transaction, album)?.key ?? []),
  );
}

async function runPublishSession(
  { mirroring }: OperationContext,
  name: string,
  signal?: AbortSignal,
): Promise<PublishSessionResult> {
  return (await mirroring.publishers.get(name)).publisher.run({ signal });
}

/** Runs `task` for all accounts concurrently. Rejects only after all have finished, so that no send is interrupted. */
async function forEachAccount(names: string[], task: (name: string) => Promise<void>): Promise<void> {
  const running = names.map(task);
  await Promise.allSettled(running);
  await Promise.all(running);
}
