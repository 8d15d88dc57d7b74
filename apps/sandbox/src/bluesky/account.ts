import { randomUUID } from 'node:crypto';
import { FakeAccount, type ProcessingSettings, type TimelinePost } from '../core/account.ts';
import { Quota } from '../core/quota.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { parseOrReject } from '../core/validate.ts';
import { AppView } from './app-view.ts';
import { BlobStore } from './blobs.ts';
import { computeRecordCid, deriveDid, TID } from './identifiers.ts';
import { findBlobRefs, POST_COLLECTION, postSchema, type RepoRecord, reactionSchema } from './lexicon.ts';
import type { PostView } from './post-index.ts';
import { createInvalidRequest, createRejection } from './responses.ts';

/** The configurable behaviour of an account's PDS. */
export interface BlueskySettings extends ProcessingSettings {
  /** Logins allowed in five minutes, failed ones included. Read when the account is added. */
  loginLimit: number;
  accessTokenSeconds: number;
  /** The maximum body size of `uploadBlob`. */
  maxBlobBytes: number;
  /** Calls of `uploadBlob` allowed in a day. Read when the account is added. The real limit is 1,000. */
  dailyUploads: number;
  /** Write points allowed in an hour. Read when the account is added. The real limit is 5,000. */
  hourlyWritePoints: number;
  /** Whether the AppView applies valid updates. */
  appliesEdits: boolean;
  /** The body with which the video service denies uploads, such as `{ error: 'daily_vid_limit_exceeded' }`. */
  videoDenial: { error: string; message?: string } | undefined;
  /** The `failureCode` of a job that fails because `processingFails` is set. */
  videoFailureCode: string;
}

/** A Bluesky account's entry in tgmirror.yaml. */
export interface BlueskyConfig {
  provider: 'bluesky';
  url: string;
  video_url: string;
  identifier: string;
  password: string;
}

const DEFAULT_SETTINGS: BlueskySettings = {
  loginLimit: 30,
  accessTokenSeconds: 7200,
  maxBlobBytes: 50 * 2 ** 20,
  dailyUploads: Infinity,
  hourlyWritePoints: Infinity,
  appliesEdits: true,
  videoDenial: undefined,
  videoFailureCode: 'encoding_failure',
  processingPolls: 0,
  processingFails: false,
};

/** An account's repository on the PDS, and the AppView's view of it. */
export class BlueskyAccount extends FakeAccount {
  readonly handle: string;
  readonly did: string;
  readonly password: string = randomUUID();
  readonly settings: BlueskySettings;
  readonly blobs: BlobStore;
  readonly loginQuota: Quota;
  readonly uploadQuota: Quota;
  readonly writeQuota: Quota;
  /** The number of successful session refreshes. */
  refreshes = 0;
  /** A token is valid only while the generation of its kind equals the generation at which it was issued. */
  readonly tokenGenerations = { access: 0, refresh: 0, service: 0, limits: 0 };

  readonly #records = new Map<string, RepoRecord>();
  readonly #appView: AppView;

  constructor(
    name: string,
    context: SandboxContext,
    private readonly url: string,
    settings: Partial<BlueskySettings>,
  ) {
    super(name, context);
    this.handle = (name.includes('.') ? name : `${name.replaceAll('_', '-')}.test`).toLowerCase();
    this.did = deriveDid(this.handle);
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.blobs = new BlobStore(context.now);
    this.loginQuota = new Quota(this.settings.loginLimit, 300_000);
    this.uploadQuota = new Quota(this.settings.dailyUploads, 86_400_000);
    this.writeQuota = new Quota(this.settings.hourlyWritePoints, 3_600_000);
    this.#appView = new AppView(this.blobs);
  }

  get config(): BlueskyConfig {
    const { url, handle: identifier, password } = this;
    return { provider: 'bluesky', url, video_url: url, identifier, password };
  }

  getTimeline(): TimelinePost[] {
    return this.#appView.getFeed();
  }

  /** Returns the AppView's views of the `uris` that belong to this account. */
  getPostViews(uris: string[]): PostView[] {
    return this.#appView.index.getPosts(uris);
  }

  /** Returns the records in key order. Unlike `getTimeline`, it includes updates that the AppView ignored. */
  listRecords(collection: string = POST_COLLECTION): RepoRecord[] {
    const prefix = this.#buildUri(collection, '');
    return [...this.#records.values()]
      .filter(({ uri }) => uri.startsWith(prefix))
      .sort((a, b) => (a.uri < b.uri ? -1 : 1));
  }

  /** Expires every access token, so that the client must refresh. */
  expireAccessTokens(): void {
    this.tokenGenerations.access++;
  }

  /** Expires the refresh tokens too, so that the client must log in. */
  expireSessions(): void {
    this.tokenGenerations.access++;
    this.tokenGenerations.refresh++;
  }

  override revoke(): void {
    super.revoke();
    this.expireSessions();
  }

  get(collection: string, rkey: string): RepoRecord | undefined {
    return this.#records.get(this.#buildUri(collection, rkey));
  }

  /** Writes a record. Writing an identical record is a no-op, regardless of `swapRecord`. */
  put(collection: string, rkey: string, input: unknown, swapRecord?: string | null): RepoRecord & { changed: boolean } {
    if (collection.startsWith('app.bsky.feed.') && !TID.test(rkey))
      throw createInvalidRequest(`Invalid TID string (got "${rkey}")`);
    const post = collection === POST_COLLECTION ? parseOrReject(postSchema, input, createInvalidRequest) : undefined;
    const value = { $type: collection, ...Object(input) };
    const record = { uri: this.#buildUri(collection, rkey), cid: computeRecordCid(value), value };
    const existing = this.#records.get(record.uri);
    if (existing?.cid === record.cid) return { ...existing, changed: false };
    checkSwapRecord(existing, swapRecord);

    const blobs = findBlobRefs(value);
    for (const blob of blobs) this.blobs.resolve(blob);
    this.#getReactionSet(collection)?.add(parseOrReject(reactionSchema, input, createInvalidRequest).subject.uri);
    this.blobs.adjustReferenceCounts(blobs, 1);
    this.blobs.adjustReferenceCounts(findBlobRefs(existing?.value), -1);
    this.#records.set(record.uri, record);

    if (post && (!existing || this.settings.appliesEdits)) {
      const url = `https://bsky.app/profile/${this.did}/post/${rkey}`;
      this.#appView.put(record, url, post, this.context.now());
    }
    if (post) this.recordWrite(existing ? 'edit' : 'create', record.uri, post.text);
    return { ...record, changed: true };
  }

  /** Deletes a record. Returns false if it did not exist. */
  delete(collection: string, rkey: string, swapRecord?: string | null): boolean {
    const existing = this.get(collection, rkey);
    if (!existing) return false;
    checkSwapRecord(existing, swapRecord);
    this.#records.delete(existing.uri);
    this.blobs.adjustReferenceCounts(findBlobRefs(existing.value), -1);
    this.#getReactionSet(collection)?.delete(reactionSchema.parse(existing.value).subject.uri);
    if (collection === POST_COLLECTION) {
      this.#appView.remove(existing.uri);
      this.recordWrite('delete', existing.uri, String(existing.value.text));
    }
    return true;
  }

  /** Deletes a post, as its owner would in the app. */
  deleteManually(uri: string): void {
    this.delete(POST_COLLECTION, uri.slice(uri.lastIndexOf('/') + 1));
  }

  #buildUri(collection: string, rkey: string): string {
    return `at://${this.did}/${collection}/${rkey}`;
  }

  #getReactionSet(collection: string): Set<string> | undefined {
    if (collection === 'app.bsky.feed.like') return this.likes;
    return collection === 'app.bsky.feed.repost' ? this.reposts : undefined;
  }
}

function checkSwapRecord(current: RepoRecord | undefined, swapRecord: string | null | undefined): void {
  const cid = current?.cid ?? null;
  if (swapRecord !== undefined && swapRecord !== cid) throw createRejection(400, 'InvalidSwap', `Record was at ${cid}`);
}
