import { hash } from 'node:crypto';
import { SECOND, UserError } from '@tgmirror/base';
import { type AccountRoute, type PublishTarget, selectRoute } from '@tgmirror/planning';
import type { Post } from '@tgmirror/post';
import type { MessageRange, Source, Transaction, VersionedMessage } from '@tgmirror/store';
import { type Chat, getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';

/** The span reserved for one post, so that each part of a thread has a distinct millisecond. */
const THREAD_SPAN_MS = 128;

/** The posts that a transaction plans. A live post can wait for one such transaction. */
export const POSTS_PER_TRANSACTION = 200;

/** Longer than the interval at which another process retries the write lock. */
const TRANSACTION_GAP_MS = 4;

/** A backfill waits for a live post until the post is this old. An older one is waiting for something else. */
const LIVE_POST_PRIORITY_MS = SECOND;

/** A backfill advances even if live posts never stop arriving. */
const MAX_GAPS_PER_PAUSE = 100;

export interface BackfillRequest {
  chat: Chat;
  /** Default: every account that `chat` is routed to. */
  account: string | undefined;
  range: Omit<MessageRange, 'limit'>;
  limit: number;
  /** Called with the share of the work that is done, from 0 to 1, and the number of posts so far. */
  onProgress?(fraction: number, postCount: number): void;
}

/** A post, and its route to each account on which it waits for the backfill. */
export interface PlannedPost {
  /** Of its first message in the range. */
  messageId: number;
  post: Post;
  routes: AccountRoute[];
}

/** Plans the posts of one backfill, oldest first. A dry run uses it too, and rolls the transactions back. */
export class BackfillPlanner {
  readonly #context: OperationContext;
  readonly #request: BackfillRequest;
  #lastBackdate = 0;

  constructor(context: OperationContext, request: BackfillRequest) {
    this.#context = context;
    this.#request = request;
  }

  /** Throws a `config` error if there is none. */
  resolveTargets(transaction: Transaction): PublishTarget[] {
    const { chat, account } = this.#request;
    const targets = this.#context.mirroring.routing.resolveTargets(transaction, chat, { account });
    if (targets.length > 0) return targets;
    throw new UserError(
      'config',
      `No route leads from chat ${chat.id} to the selected accounts. Add one with \`from: ${chat.id}\` to the configuration.`,
    );
  }

  /** Plans the post that each of `messages` starts. `transaction` has read them. Omits a post that waits on no account. */
  planPosts(transaction: Transaction, messages: VersionedMessage[]): PlannedPost[] {
    const { publications, backfill } = transaction.social;
    const targets = this.resolveTargets(transaction);
    const sources = publications.deferInserts(() =>
      messages.map((stored) => ({ stored, source: this.#planSource(transaction, stored, targets) })),
    );
    const waiting = Map.groupBy(backfill.listWaiting(sources.map(({ source }) => source.id)), ([sourceId]) => sourceId);
    return sources.flatMap(({ stored, source: { id, post } }) => {
      const routes = targets
        .filter((target) => waiting.get(id)?.some(([, accountId]) => accountId === target.accountId))
        .map((target) => selectRoute(post, target.routes));
      return routes.length > 0 ? { messageId: stored.message.message_id, post, routes } : [];
    });
  }

  /** Leaves the write lock and the event loop to live posts. Call it between transactions. */
  async pause(): Promise<void> {
    const { clock, store } = this.#context;
    for (let gapCount = 0; gapCount < MAX_GAPS_PER_PAUSE; gapCount++) {
      await clock.sleep(TRANSACTION_GAP_MS);
      if (!store.social.backfill.hasLivePostInProgress(clock.now() - LIVE_POST_PRIORITY_MS, clock.now())) return;
    }
  }

  #planSource(transaction: Transaction, { message, version }: VersionedMessage, targets: PublishTarget[]): Source {
    const { planner } = this.#context.mirroring;
    const backdate = Math.max(computeBackdate(message), this.#lastBackdate + THREAD_SPAN_MS);
    this.#lastBackdate = backdate;
    const parts = planner.loadSourceMessages(message, true);
    const newestVersion = message.media_group_id ? undefined : version;
    return planner.planSource(transaction, parts, targets, { trigger: 'backfill', backdate }, newestVersion);
  }
}

/** Returns a predicate that accepts a message with no album, and the first part that it sees of each album. */
export function createFirstPartFilter(): (mediaGroupId: string | null | undefined) => boolean {
  const albums = new Set<string>();
  return (mediaGroupId) => !mediaGroupId || albums.size < albums.add(mediaGroupId).size;
}

/** The message's date in milliseconds, plus a hashed offset that makes collisions between chats unlikely. */
function computeBackdate(message: Message): number {
  return (
    message.date * SECOND +
    (Number.parseInt(hash('sha256', getSourceKey(message)).slice(0, 4), 16) % (SECOND - THREAD_SPAN_MS))
  );
}
