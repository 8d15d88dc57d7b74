import { lazy } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { extendContentHash } from '@tgmirror/post';
import {
  type PlanInput,
  planExistingPublication,
  planNewPublication,
  type RestoreGap,
  type RowTransition,
} from '@tgmirror/publication';
import type { NewPublication, Publication, Source, Store, Transaction } from '@tgmirror/store';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';
import { checkTarget, type PublishTarget } from './publish-target.ts';
import { selectRoute } from './router.ts';

export type PlanOptions = Pick<
  PlanInput,
  'trigger' | 'mediaRequired' | 'backdate' | 'optOutHashtag' | 'sourceRetraction' | 'receivedAt'
>;

/** Asks for the publication of a source on one account. */
export interface PublicationRequest {
  target: PublishTarget;
  existing: Publication | undefined;
  options: PlanOptions;
}

/** Stores the publications of a source, and schedules their jobs. */
export class PublicationPlanner {
  readonly #config: Config;
  readonly #scheduler: PublishJobScheduler;
  /** Read once, because no process has the database open during a restore. */
  readonly #getRestoreGaps: () => RestoreGap[];

  constructor(store: Store, config: Config, scheduler: PublishJobScheduler) {
    this.#config = config;
    this.#scheduler = scheduler;
    this.#getRestoreGaps = lazy(() => store.social.restores.listGaps());
  }

  /** Revises each existing publication, and adds the others together. */
  plan(transaction: Transaction, source: Source, requests: PublicationRequest[]): void {
    const now = transaction.clock.now();
    const added: NewPublication[] = [];
    for (const request of requests) {
      const { target, existing } = request;
      const input = this.#createInput(source, request, now);
      if (existing) this.update(transaction, existing, planExistingPublication(existing, input));
      else added.push({ accountId: target.accountId, fields: planNewPublication(input) });
    }
    transaction.social.publications.add(source, added);
    const isNewPost = requests.some(({ options }) => options.trigger === 'original');
    for (const { accountId, fields } of added) {
      if (fields.status === 'waiting' && fields.dueAt <= now)
        this.#scheduler.schedule(transaction, accountId, { source, revision: 1, isNewPost });
    }
  }

  /** Stores `transition`, and schedules a job if that makes work due. Returns false if nothing changed. */
  update(transaction: Transaction, publication: Publication, transition: RowTransition): boolean {
    if (!transaction.social.publications.update(publication, transition)) return false;
    this.#scheduler.schedule(transaction, publication.accountId);
    return true;
  }

  #createInput(source: Source, { target, existing, options }: PublicationRequest, now: number): PlanInput {
    const { post } = source;
    const { routedAt, isRouteRestarted } = target;
    const isDirect = target.kind === 'direct' || (target.kind === 'unrouted' && existing?.isDirect === true);
    const routeCheck = checkTarget(post, target, isDirect);
    return {
      post,
      contentHash: this.#getContentHash(source, target, existing),
      rejection: routeCheck?.cause === 'route-pending' ? undefined : routeCheck,
      delaySeconds: selectRoute(post, target.routes).style.delay_seconds,
      routedAt,
      isRouteRestarted,
      isDirect,
      restoreGaps: this.#getRestoreGaps(),
      now,
      ...options,
    };
  }

  /** The hash of what the target's network shows of `source`. An erased source no longer has its extra content. */
  #getContentHash({ post, contentHash }: Source, target: PublishTarget, existing: Publication | undefined): string {
    const extraContent = this.#config.accounts[target.routes[0].account]?.definition.capabilities.extraContent;
    if (extraContent && post.isErased && existing) return existing.contentHash;
    return extendContentHash(contentHash, post, extraContent);
  }
}
