import { randomUUID } from 'node:crypto';
import { FakeAccount, type ProcessingSettings, type TimelinePost } from '../core/account.ts';
import { type MediaFile, toTimelineMedia } from '../core/media-file.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { extractEntities } from './post-text.ts';

/** The configurable server behaviour for one account. */
export interface XSettings extends ProcessingSettings {
  /** Only Premium accounts may edit. */
  premium: boolean;
  editWindowMs: number;
  /** The maximum weighted length of a post. */
  maxLength: number;
  /** How long a new post is missing from the timeline that the API returns. */
  timelineLagMs: number;
  /** The maximum number of posts on one page, regardless of `max_results`. */
  pageSize: number;
  /** Whether an empty page, with a `next_token`, comes before each page of posts. */
  emptyPages: boolean;
  /** Whether responses use `edit_history_tweet_ids` and `referenced_tweets`, or the same names with `post`. */
  fieldNaming: 'tweet' | 'post';
  /** How long identical content is rejected as a duplicate. 0 disables the check. */
  duplicateWindowMs: number;
  /** Whether the app has only read permission. */
  readOnly: boolean;
  /** False for an app created after OAuth 1.0a was disabled, and for every app after its retirement. */
  acceptsOAuth1: boolean;
  accessTokenLifetimeMs: number;
  /** The status with which the account-level write limit rejects writes. Undefined while the limit is not reached. */
  writeLimitStatus: 403 | 429 | undefined;
  /** Whether the app's IP allowlist covers the client. */
  allowsClientIp: boolean;
  /** The balance in dollars. Creates and edits reduce it, and at 0 every request is rejected. */
  credit: number;
}

export type UploadCategory = 'tweet_image' | 'tweet_gif' | 'tweet_video';

/** An upload, at any stage. It has a `file` once it is finalised. */
export interface Upload {
  readonly id: string;
  readonly key: string;
  readonly account: XAccount;
  readonly category: UploadCategory;
  readonly totalBytes: number;
  readonly expiresAt: number;
  segments: Buffer[];
  file: MediaFile | undefined;
  state: 'open' | 'pending' | 'in_progress' | 'succeeded' | 'failed';
  remainingPolls: number;
  alt: string;
  sensitive: boolean;
}

/** One version of a post. */
export interface Tweet {
  readonly id: string;
  readonly account: XAccount;
  readonly text: string;
  readonly media: Upload[];
  readonly parent: Tweet | undefined;
  readonly createdAt: number;
  /** Shared by all versions of the post. */
  readonly chain: { readonly versions: Tweet[]; readonly startedAt: number; deleted: boolean };
}

/** An app in X's developer console. */
export interface XApp {
  readonly clientId: string;
  /** Undefined for a public client. */
  clientSecret: string | undefined;
  /** The registered callback URLs. Undefined accepts any URL on 127.0.0.1. */
  redirectUris?: string[];
  /** The account that is signed in to the browser. Undefined denies the authorization. */
  signedIn: XAccount | undefined;
}

/** An OAuth 2.0 token pair and its scopes. */
export interface Grant {
  readonly account: XAccount;
  readonly scopes: string[];
  readonly accessToken: string;
  readonly refreshToken: string;
  readonly issuedAt: number;
  readonly expiresAt: number;
}

export interface OAuth1Keys {
  api_key: string;
  api_secret: string;
  access_token: string;
  access_secret: string;
}

/** An X account's entry in tgmirror.yaml. */
export interface XConfig extends Partial<OAuth1Keys> {
  provider: 'x';
  url: string;
  client_id?: string;
  client_secret?: string;
}

const DEFAULT_SETTINGS: XSettings = {
  premium: true,
  editWindowMs: 30 * 60_000,
  maxLength: 280,
  timelineLagMs: 0,
  pageSize: 100,
  emptyPages: false,
  fieldNaming: 'post',
  duplicateWindowMs: 86_400_000,
  readOnly: false,
  acceptsOAuth1: true,
  accessTokenLifetimeMs: 7_200_000,
  writeLimitStatus: undefined,
  allowsClientIp: true,
  credit: Infinity,
  processingPolls: 0,
  processingFails: false,
};

const getLatestVersion = (tweet: Tweet): Tweet => tweet.chain.versions.at(-1) ?? tweet;

/** Whether a version is the one that timelines show. */
export const isCurrent = (tweet: Tweet): boolean => !tweet.chain.deleted && getLatestVersion(tweet) === tweet;

/** An account and its posts. */
export class XAccount extends FakeAccount {
  /** Has the OAuth 1.0a keys if X accepts them, so that tgmirror exchanges them and needs no login. */
  readonly config: XConfig;
  readonly oauth1Keys: OAuth1Keys;
  /** The active OAuth 2.0 grant. Set it to undefined to revoke it. */
  grant: Grant | undefined;
  readonly settings: XSettings;
  /** Every version, sorted by id, including deleted ones. */
  readonly tweets: Tweet[] = [];
  /** The total cost of its creates and edits, in dollars. */
  spent = 0;

  constructor(
    name: string,
    readonly id: string,
    context: SandboxContext,
    url: string,
    readonly app: XApp,
    settings: Partial<XSettings>,
  ) {
    super(name, context);
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    const secrets = { api_secret: randomUUID(), access_secret: randomUUID() };
    this.oauth1Keys = { api_key: randomUUID(), access_token: `${id}-${randomUUID()}`, ...secrets };
    const client = { client_id: app.clientId, client_secret: app.clientSecret };
    this.config = { provider: 'x', url, ...client, ...(this.settings.acceptsOAuth1 && this.oauth1Keys) };
  }

  /** An edited post keeps its position, and has the id of its latest version. */
  getTimeline(): TimelinePost[] {
    return this.tweets
      .filter((tweet) => !tweet.chain.deleted && tweet.chain.versions[0] === tweet)
      .map((firstVersion) => toTimelinePost(getLatestVersion(firstVersion)));
  }

  /** Sets the balance to 0. */
  depleteCredit(): void {
    this.settings.credit = 0;
  }

  /** Adds `dollars` to the balance. */
  addCredit(dollars = Infinity): void {
    this.settings.credit += dollars;
  }

  add(tweet: Tweet, price: number): void {
    this.tweets.push(tweet);
    this.spent += price;
    this.settings.credit = Math.max(0, this.settings.credit - price);
    this.recordWrite(tweet.chain.versions.push(tweet) > 1 ? 'edit' : 'create', tweet.id, tweet.text);
  }

  /** Deletes every version of a post. */
  delete(tweet: Tweet): void {
    tweet.chain.deleted = true;
    this.recordWrite('delete', tweet.id, getLatestVersion(tweet).text);
  }

  /** Deletes a post, as its owner would in the app. */
  deleteManually(id: string): void {
    const tweet = this.tweets.findLast((candidate) => candidate.id === id);
    if (tweet && !tweet.chain.deleted) this.delete(tweet);
  }
}

function toTimelinePost({ id, account, text, media, parent, chain }: Tweet): TimelinePost {
  return {
    id,
    url: `https://x.com/${account.name}/status/${id}`,
    text,
    ...extractEntities(text),
    media: media.flatMap(({ file, alt, category }) =>
      file ? [{ ...toTimelineMedia(file, alt), ...(category === 'tweet_gif' && { kind: 'gif' as const }) }] : [],
    ),
    replyTo: parent && getLatestVersion(parent).id,
    contentWarning: undefined,
    sensitive: media.some((upload) => upload.sensitive),
    language: undefined,
    visibility: 'public',
    card: undefined,
    createdAt: new Date(chain.startedAt).toISOString(),
    edits: chain.versions.length - 1,
  };
}
