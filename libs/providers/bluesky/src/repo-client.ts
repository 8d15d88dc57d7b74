import type { Outcome, SendGuard } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { storedPostSchema } from './record.ts';
import { POST_COLLECTION, type RecordLocation } from './record-location.ts';
import type { Session } from './session.ts';

const writeResultSchema = z.object({ cid: z.string() });
const getRecordSchema = z.object({ cid: z.string(), value: storedPostSchema });
const deleteResultSchema = z.object({}).transform(() => 'deleted' as const);

/** A post, and the CID of its current version. */
export type PostVersion = z.output<typeof getRecordSchema>;

/** `swapRecord` did not match the current version, so nothing was written. */
export const CONFLICT = 'conflict';
type Conflict = typeof CONFLICT;

const ON_CONFLICT = { InvalidSwap: CONFLICT } as const;

/** The record operations of a repository. Each sends one request. */
export class RepoClient {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  get(address: RecordLocation): Promise<Outcome<PostVersion | undefined>> {
    return this.#session.call<PostVersion | undefined>({
      method: 'GET',
      nsid: 'com.atproto.repo.getRecord',
      query: { ...address, collection: POST_COLLECTION },
      intent: 'read',
      schema: getRecordSchema,
      expected: { RecordNotFound: undefined },
    });
  }

  /** A `swapRecord` of null requires an unused key. Putting an identical record succeeds with any `swapRecord`. */
  put(
    { repo, rkey }: RecordLocation,
    record: object,
    swapRecord: string | null,
    sendGuard: SendGuard,
  ): Promise<Outcome<{ cid: string } | Conflict>> {
    return this.#session.call<{ cid: string } | Conflict>({
      method: 'POST',
      nsid: 'com.atproto.repo.putRecord',
      json: { repo, collection: POST_COLLECTION, rkey, record, swapRecord },
      sendGuard,
      intent: 'write',
      schema: writeResultSchema,
      expected: ON_CONFLICT,
    });
  }

  delete(address: RecordLocation, swapRecord: string, sendGuard: SendGuard): Promise<Outcome<'deleted' | Conflict>> {
    return this.#session.call<'deleted' | Conflict>({
      method: 'POST',
      nsid: 'com.atproto.repo.deleteRecord',
      json: { ...address, collection: POST_COLLECTION, swapRecord },
      sendGuard,
      intent: 'write',
      schema: deleteResultSchema,
      expected: ON_CONFLICT,
    });
  }

  /** Adds a record under a server-generated key, so it must never be replayed. */
  add(repo: string, record: { $type: string }, sendGuard: SendGuard): Promise<Outcome<{ cid: string }>> {
    return this.#session.call({
      method: 'POST',
      nsid: 'com.atproto.repo.createRecord',
      json: { repo, collection: record.$type, record },
      sendGuard,
      intent: 'write',
      schema: writeResultSchema,
    });
  }
}
