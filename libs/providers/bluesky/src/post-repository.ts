import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '@tgmirror/base';
import {
  type Draft,
  type Failure,
  mapSuccess,
  type Outcome,
  type ProviderWriteResult,
  type RemoteMatch,
  type RemotePost,
  type SendGuard,
  toSuccess,
  type UnconfirmedWrite,
} from '@tgmirror/provider-sdk';
import type { AppView } from './app-view.ts';
import type { HandleResolver } from './handle-resolver.ts';
import { isEditable, patchRecord } from './native-edit.ts';
import { compareWithDraft, createRecord } from './record.ts';
import { computeRecordKey } from './record-key.ts';
import { getCid, parsePostUri, type RecordLocation, toRemotePost } from './record-location.ts';
import { CONFLICT, type RepoClient } from './repo-client.ts';
import type { Session } from './session.ts';

const GONE: Failure = { kind: 'refused', reason: 'The post is no longer on Bluesky', cause: 'gone' };
const CONCURRENT_CHANGE: Failure = {
  kind: 'not-sent',
  reason: 'The post changed on Bluesky while it was being written',
};
const NOT_EDITABLE: Failure = { kind: 'refused', reason: 'Bluesky would not show this edit', cause: 'not-editable' };
const FOREIGN_POST: Failure = { kind: 'refused', reason: 'The post does not belong to this Bluesky account' };

/** The account's own posts. Every write is a compare-and-swap on the CID, and therefore idempotent. */
export class PostRepository {
  readonly #session: Session;
  readonly #repo: RepoClient;
  readonly #handles: HandleResolver;
  readonly #appView: AppView;
  readonly #clock: Clock;

  constructor(session: Session, repo: RepoClient, handles: HandleResolver, appView: AppView, clock: Clock) {
    this.#session = session;
    this.#repo = repo;
    this.#handles = handles;
    this.#appView = appView;
    this.#clock = clock;
  }

  async create(draft: Draft, sendGuard: SendGuard): Promise<Outcome<ProviderWriteResult>> {
    const address = await this.#getDraftLocation(draft);
    if (address.kind !== 'done') return address;
    const record = createRecord(draft, await this.#handles.resolveMentions(draft.part.facets));
    const put = await this.#repo.put(address.value, record, null, sendGuard);
    if (put.kind !== 'done') return put;
    if (put.value !== CONFLICT) return toSuccess({ remotePost: toRemotePost(address.value, put.value.cid) });

    const current = await this.#repo.get(address.value);
    if (current.kind !== 'done') return current;
    if (!current.value) return CONCURRENT_CHANGE;
    return toSuccess({
      remotePost: toRemotePost(address.value, current.value.cid),
      occupied: compareWithDraft(current.value.value, draft),
    });
  }

  /** A native edit. It writes only an update that the AppView will apply, and then checks that it did. */
  async edit(previous: RemotePost, draft: Draft, sendGuard: SendGuard): Promise<Outcome<ProviderWriteResult>> {
    const address = await this.resolveLocation(previous);
    if (address.kind !== 'done') return address;
    const current = await this.#repo.get(address.value);
    if (current.kind !== 'done') return current;
    if (!current.value) return GONE;
    const { cid, value: stored } = current.value;
    const record = patchRecord(stored, draft, await this.#handles.resolveMentions(draft.part.facets));
    if (!record) return NOT_EDITABLE;
    if (isDeepStrictEqual(record, stored)) return this.#confirmEdit(address.value, cid);

    const view = await this.#appView.waitForVersion(previous.id, cid);
    if (!view || !isEditable(view, this.#clock.now())) return NOT_EDITABLE;
    const put = await this.#repo.put(address.value, record, cid, sendGuard);
    if (put.kind !== 'done') return put;
    return put.value === CONFLICT ? CONCURRENT_CHANGE : this.#confirmEdit(address.value, put.value.cid);
  }

  /** Deletes the stored version or, if that is stale, the current one. */
  async remove(remotePost: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>> {
    const address = await this.resolveLocation(remotePost);
    if (address.kind !== 'done') return address;
    const cid = getCid(remotePost);
    let removal = cid ? await this.#repo.delete(address.value, cid, sendGuard) : undefined;
    if (!removal || (removal.kind === 'done' && removal.value === CONFLICT)) {
      const current = await this.#repo.get(address.value);
      if (current.kind !== 'done' || !current.value) return mapSuccess(current, () => undefined);
      removal = await this.#repo.delete(address.value, current.value.cid, sendGuard);
    }
    return removal.kind === 'done' && removal.value === CONFLICT
      ? CONCURRENT_CHANGE
      : mapSuccess(removal, () => undefined);
  }

  /** Each write has exactly one record key, so reading those keys is a complete scan. */
  async scan(writes: UnconfirmedWrite[]): Promise<Outcome<RemoteMatch[]>> {
    const matches = new Map<string, RemoteMatch>();
    for (const [index, { draft, previous }] of writes.entries()) {
      const address = await (previous ? this.resolveLocation(previous) : this.#getDraftLocation(draft));
      if (address.kind !== 'done') return address;
      const current = await this.#repo.get(address.value);
      if (current.kind !== 'done') return current;
      if (!current.value || compareWithDraft(current.value.value, draft)) continue;
      const remotePost = toRemotePost(address.value, current.value.cid);
      const matchedIndexes = [...(matches.get(remotePost.id)?.matchedIndexes ?? []), index];
      matches.set(remotePost.id, { remotePost, createdAt: draft.createdAt, matchedIndexes });
    }
    return toSuccess([...matches.values()]);
  }

  async #confirmEdit(address: RecordLocation, cid: string): Promise<Outcome<ProviderWriteResult>> {
    const remotePost = toRemotePost(address, cid);
    return toSuccess(
      (await this.#appView.waitForVersion(remotePost.id, cid)) ? { remotePost } : { remotePost, unconfirmed: true },
    );
  }

  async #getDraftLocation({ slot }: Draft): Promise<Outcome<RecordLocation>> {
    return mapSuccess(await this.#session.login(), ({ did }) => ({ repo: did, rkey: computeRecordKey(slot) }));
  }

  async resolveLocation(remotePost: RemotePost): Promise<Outcome<RecordLocation>> {
    const login = await this.#session.login();
    if (login.kind !== 'done') return login;
    const address = parsePostUri(remotePost.id);
    return address?.repo === login.value.did ? toSuccess(address) : FOREIGN_POST;
  }
}
