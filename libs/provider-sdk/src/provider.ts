import type { Clock, TemporaryFiles } from '@tgmirror/base';
import type { Http } from '@tgmirror/http';
import type { LinkCard, MediaFile } from '@tgmirror/media';
import type { Format, Part, PartMedia } from '@tgmirror/post';
import type { Identity, ProviderData, SharedLogin } from './login.ts';
import type { OAuthClient } from './oauth.ts';
import type { Outcome } from './outcome.ts';

/** One post on a network. */
export interface RemotePost {
  /** Unique within the account. */
  id: string;
  /** The post's public page. */
  url: string;
  /** Data besides `id` that a reply, edit or delete needs, such as a CID. */
  meta?: ProviderData;
}

export interface Upload {
  id: string;
  /** When the network discards the upload, unless a post uses it. */
  expiresAt: number;
  meta?: ProviderData;
}

export interface Thread {
  root: RemotePost;
  parent: RemotePost;
}

/** The content of a create or an edit. It is stored as JSON before the request, so a resend is identical. */
export interface Draft {
  part: Part;
  /** One for each of `part.media`, in order. */
  uploads: Upload[];
  card?: Omit<LinkCard, 'image'> & { image?: Upload };
  thread?: Thread;
  /** A post that would be public is unlisted instead, on a network that has both. */
  neverPublic?: true;
  /** The inputs of a deterministic record key. `date` is Telegram's, in seconds; `part` has no upper bound. */
  slot: { chatId: number; messageId: number; date: number; part: number };
  idempotencyKey: string;
  /** In milliseconds, and unique within the account. */
  createdAt: number;
  /** A backup from `Replacer.prepare`. When set, that version is created instead of `part`. */
  backup?: ProviderData;
  /** For a re-creation: the backup of the deleted version, from which the provider may reuse unchanged content. */
  replacedVersion?: ProviderData;
}

export interface ProviderWriteResult {
  remotePost: RemotePost;
  /** Set when an edit is stored, but the network did not confirm that readers see it. */
  unconfirmed?: true;
  /** Set when the draft's key already held a different record; `remotePost` is then that record. */
  occupied?: 'same-content' | 'other-content';
}

/** A create, or an edit of `previous`, whose outcome is not known. */
export interface UnconfirmedWrite {
  draft: Draft;
  previous?: RemotePost;
}

/** A post that was looked up, as the `parent` of the thread that a reply to it would join. */
export interface LocatedPost extends Thread {
  /** Whether it belongs to the account. */
  own: boolean;
  /** Its text as readers see it, with links in full. */
  text: string;
}

export interface RemoteMatch {
  remotePost: RemotePost;
  createdAt: number;
  /** The indexes of the writes that match this post exactly. Empty only if `partiallyMatchedIndexes` is set. */
  matchedIndexes: number[];
  /** The indexes of the writes that match this post partially, and so are not proven absent. */
  partiallyMatchedIndexes?: number[];
}

/** The network's behavior that the publish protocol depends on. */
export interface ProviderCapabilities {
  /**
   * After a create with an unknown outcome. `replay`: send it again, which is idempotent. `resend`: read back, and send
   * it again once it is proven absent. `hold`: read back, and hold it for the operator if it is absent.
   */
  recovery: 'replay' | 'resend' | 'hold';
  /**
   * `in-place`: an edit keeps the id and is idempotent. `new-id`: an edit creates a new post, and is not idempotent.
   * `recreate`: outside `editWindowMs`, an edit is a delete and a create, which keeps the post's URL.
   */
  editing: 'in-place' | 'new-id' | 'recreate';
  /** For `recreate`: how long after its creation a post may accept one edit in place. */
  editWindowMs?: number;
  /** Whether an edit may refer to uploads that the post already has. */
  editKeepsUploads: boolean;
  /** Set if the network can confirm a create and store nothing. The provider then has `findMissingPosts`. */
  needsVerification?: true;
  /** Set if files are sent with their post. `upload` then only keeps the file, and receives `retainedFiles`. */
  attachesFiles?: true;
  /** Set if a post cannot reply, so that a draft's `thread` is ignored and a thread's parts are consecutive posts. */
  lacksReplies?: true;
}

/** Checked immediately before each write request. Returns false once the lease is lost, which cancels the request. */
export type SendGuard = () => boolean;

export interface UploadOptions {
  /** Cancels the upload, and the wait for its processing. */
  signal?: AbortSignal;
  /** For a modified copy of the file. */
  temporaryFiles?: TemporaryFiles;
  /** With `attachesFiles`: for a copy of the file that must outlive the call. Disposed of when no write needs it. */
  retainedFiles?: TemporaryFiles;
  /** Called when the network has the whole file and is processing it. The file is unreadable afterwards. */
  onProcessing?(): void;
}

/** The uploads that an account has left until `resetAt`, as its network last reported. */
export interface UploadQuota {
  limit: number;
  remaining: number;
  resetAt: number;
}

/** A post's stored version. `createdAt` is set if a re-creation needs that time to keep the post's position in feeds. */
export type PostBackup = ProviderData & { createdAt?: number };

/** Protects a post that is deleted in order to be created again. Both methods are idempotent. */
export interface Replacer {
  /**
   * Ensures that the files of `previous` and of `draft` outlive the delete, and that the write quota covers the
   * create. Returns a backup of `previous`, unless it is already deleted.
   */
  prepare(previous: RemotePost, draft: Draft, sendGuard: SendGuard): Promise<Outcome<PostBackup | undefined>>;
  /** Removes what `prepare` left on the network. `backup` is its result, if that is known. */
  release(previous: RemotePost, backup: ProviderData | undefined, sendGuard: SendGuard): Promise<Outcome<void>>;
}

/** One account on one network. Network failures are returned as outcomes, never thrown. No method retries a write. */
export interface Provider {
  readonly capabilities: ProviderCapabilities;
  /** Only on an account whose owner logs in through a browser. */
  readonly oauth?: OAuthClient;
  /** Cached after the first success. Requires no login. */
  getFormat(): Promise<Outcome<Format>>;
  /** Logs in if necessary. Cached after the first success. */
  getIdentity(): Promise<Outcome<Identity>>;
  /** A cheap, uncached, authenticated read. Distinguishes an outage from a post that fails repeatedly. */
  ping(): Promise<Outcome<void>>;
  /** Detects, without posting, any condition that would block publishing or read-back, such as a missing scope. */
  checkAccess(): Promise<Outcome<void>>;
  /** Detects, without uploading, any condition that would block an upload now. */
  checkUploads?(): Promise<Outcome<void>>;
  /** On a network that limits uploads separately from posts. Undefined until a response reports the current window. */
  getUploadQuota?(): UploadQuota | undefined;
  /** The cost of sending `part`, in US dollars. */
  getCost(part: Part): number;
  /** The few seconds until a rate limit admits the write, or 0. The publisher waits before it stores the attempt. */
  getWriteDelayMs?(operation: 'create' | 'edit' | 'delete'): number;
  /** Resolves when the file is processed and ready to attach. */
  upload(
    file: MediaFile,
    item: Pick<PartMedia, 'alt' | 'loops'>,
    sendGuard: SendGuard,
    options?: UploadOptions,
  ): Promise<Outcome<Upload>>;
  create(draft: Draft, sendGuard: SendGuard): Promise<Outcome<ProviderWriteResult>>;
  /** Replaces everything in `previous` with the draft. */
  edit(previous: RemotePost, draft: Draft, sendGuard: SendGuard): Promise<Outcome<ProviderWriteResult>>;
  /** On a network whose `editing` is `recreate`. */
  readonly replacer?: Replacer;
  /** Idempotent: succeeds if the post is already deleted. */
  remove(remotePost: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>>;
  /** The account's posts since `since` that match any of `writes`. Succeeds only if the scan was complete. */
  findMatches(writes: UnconfirmedWrite[], since: number): Promise<Outcome<RemoteMatch[]>>;
  /** With `needsVerification`: the ids of the `remotePosts`, all created after `since`, that the network lacks. */
  findMissingPosts?(remotePosts: RemotePost[], since: number): Promise<Outcome<string[]>>;
  /** Looks up `reference`, a post's URL or id from user input. A deleted post has the cause `gone`. */
  locatePost(reference: string): Promise<Outcome<LocatedPost>>;
  like(remotePost: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>>;
  repost(remotePost: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>>;
}

export interface ProviderDeps {
  http: Http;
  clock: Clock;
  login: SharedLogin;
  /** The account's name in the configuration, for advice in reasons. */
  accountName: string;
  /** Whether `login` is lost when the process ends. */
  stateless?: boolean;
}
