import { type Clock, HOUR } from '@tgmirror/base';
import type { Facet } from '@tgmirror/post';
import { mapSuccess, type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { MentionDids } from './facets.ts';
import { normalizeHandle } from './record-location.ts';
import type { Session } from './session.ts';

/** A handle can be registered or transferred at any time. */
const CACHE_TTL_MS = HOUR;

const resolveHandleSchema = z.object({ did: z.string() });

/** Resolves handles to DIDs. */
export class HandleResolver {
  readonly #session: Session;
  readonly #clock: Clock;
  /** Contains only mentioned handles, so the configuration bounds its size. */
  readonly #cache = new Map<string, { did: string | undefined; expiresAt: number }>();

  constructor(session: Session, clock: Clock) {
    this.#session = session;
    this.#clock = clock;
  }

  async resolve(actor: string): Promise<Outcome<string>> {
    if (actor.startsWith('did:')) return toSuccess(actor);
    const outcome = await this.#session.call({
      method: 'GET',
      nsid: 'com.atproto.identity.resolveHandle',
      query: { handle: normalizeHandle(actor) },
      intent: 'read',
      schema: resolveHandleSchema,
    });
    return mapSuccess(outcome, ({ did }) => did);
  }

  /** Never fails: an unresolved handle is omitted, so that it cannot delay the post. */
  async resolveMentions(facets: Facet[]): Promise<MentionDids> {
    const mentionDids = new Map<number, string>();
    for (const facet of facets) {
      const did = facet.kind === 'mention' && (await this.#resolveCached(facet.handle));
      if (did) mentionDids.set(facet.byteStart, did);
    }
    return mentionDids;
  }

  async #resolveCached(handle: string): Promise<string | undefined> {
    const cached = this.#cache.get(handle);
    if (cached && cached.expiresAt > this.#clock.now()) return cached.did;
    const outcome = await this.resolve(handle);
    if (outcome.kind !== 'done' && outcome.kind !== 'refused') return cached?.did;
    const did = outcome.kind === 'done' ? outcome.value : undefined;
    this.#cache.set(handle, { did, expiresAt: this.#clock.now() + CACHE_TTL_MS });
    return did;
  }
}
