import { type Clock, SECOND } from '@tgmirror/base';
import type { Outcome } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { Session } from './session.ts';

/** As in the Bluesky app. */
const MAX_POLLS = 15;
const POLL_INTERVAL_MS = SECOND;

const MAX_READ_ATTEMPTS = 3;

const postViewSchema = z.object({ cid: z.string(), indexedAt: z.string(), editedAt: z.string().optional() });
const getPostsSchema = z.object({ posts: z.array(postViewSchema) });

export type PostView = z.output<typeof postViewSchema>;

/** Reads what readers see. The account's server proxies these requests to its AppView. */
export class AppView {
  readonly #session: Session;
  readonly #clock: Clock;

  constructor(session: Session, clock: Clock) {
    this.#session = session;
    this.#clock = clock;
  }

  /** Polls until the AppView shows version `cid` of the post. Undefined on a timeout, or when it never will. */
  async waitForVersion(uri: string, cid: string): Promise<PostView | undefined> {
    for (let pollCount = 0; pollCount < MAX_POLLS; pollCount += 1) {
      if (pollCount > 0) await this.#clock.sleep(POLL_INTERVAL_MS);
      const outcome = await this.#getPost(uri);
      const view = outcome.kind === 'done' ? outcome.value.posts[0] : undefined;
      if (view?.cid === cid) return view;
      if (view?.editedAt || outcome.kind === 'refused' || outcome.kind === 'operator') return undefined;
    }
    return undefined;
  }

  /** When the AppView indexed the post, in milliseconds. Undefined if it lacks the post or is unavailable. */
  async findIndexTime(uri: string): Promise<number | undefined> {
    for (let attemptCount = 0; attemptCount < MAX_READ_ATTEMPTS; attemptCount += 1) {
      const outcome = await this.#getPost(uri);
      if (outcome.kind === 'done') return outcome.value.posts[0] && Date.parse(outcome.value.posts[0].indexedAt);
      if (outcome.kind === 'wait' || outcome.kind === 'refused' || outcome.kind === 'operator') break;
    }
    return undefined;
  }

  #getPost(uri: string): Promise<Outcome<z.output<typeof getPostsSchema>>> {
    return this.#session.call({
      method: 'GET',
      nsid: 'app.bsky.feed.getPosts',
      query: { uris: uri },
      intent: 'read',
      schema: getPostsSchema,
      timeoutMs: 3 * SECOND,
    });
  }
}
