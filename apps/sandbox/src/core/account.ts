import type { SandboxContext } from './sandbox-context.ts';

/** An image or video as a reader receives it. Only images and Bluesky videos have pixel dimensions. */
export interface TimelineMedia {
  kind: 'image' | 'gif' | 'video';
  alt: string;
  bytes: Buffer;
  mimeType: string;
  width: number | undefined;
  height: number | undefined;
}

/** A post as a reader sees it, in the same shape on every network. */
export interface TimelinePost {
  /** On Bluesky, the `at://` URI. */
  id: string;
  url: string;
  text: string;
  /** The target URLs of its links. */
  links: string[];
  /** Its clickable hashtags, without `#`. */
  tags: string[];
  /** The accounts that it mentions, without `@`. */
  mentions: string[];
  media: TimelineMedia[];
  /** The `id` of its parent. */
  replyTo: string | undefined;
  contentWarning: string | undefined;
  sensitive: boolean;
  language: string | undefined;
  visibility: string;
  card: { url: string; title: string; description: string; thumb: Buffer | undefined } | undefined;
  /** ISO 8601. */
  createdAt: string;
  /** The number of edits that were visible to readers. */
  edits: number;
}

/** One applied write. Replays and no-op writes add no entry. */
export interface HistoryEntry {
  type: 'create' | 'edit' | 'delete';
  id: string;
  text: string;
  at: number;
}

/** The base class of the accounts on every network. */
export abstract class FakeAccount {
  /** Every create, edit and delete of a post, oldest first. */
  readonly history: HistoryEntry[] = [];
  /** The ids of the posts it has liked. */
  readonly likes: Set<string> = new Set();
  /** The ids of the posts it has reposted. */
  readonly reposts: Set<string> = new Set();
  /** The number of password logins on Bluesky, including failed ones, or of identity lookups elsewhere. */
  logins = 0;
  /** Whether its credentials are rejected. */
  revoked = false;

  constructor(
    readonly name: string,
    protected readonly context: SandboxContext,
  ) {}

  /** Its entry under `accounts` in tgmirror.yaml. */
  abstract get config(): { provider: 'bluesky' | 'mastodon' | 'x' | 'discord' };

  /** Returns the visible posts, oldest first. Rebuilt on each call, so prefer `history` in a long run. */
  abstract getTimeline(): TimelinePost[];

  /** Returns the text of each post in `getTimeline()`. */
  getTexts(): string[] {
    return this.getTimeline().map((post) => post.text);
  }

  /** Rejects its credentials until `restore` is called. */
  revoke(): void {
    this.revoked = true;
  }

  /** Accepts its credentials again. */
  restore(): void {
    this.revoked = false;
  }

  protected recordWrite(type: HistoryEntry['type'], id: string, text: string): void {
    this.history.push({ type, id, text, at: this.context.now() });
    this.context.notifyChange();
  }
}

/** How a server processes an uploaded video. */
export interface ProcessingSettings {
  /** The number of status polls that report processing as still in progress. */
  processingPolls: number;
  /** Whether processing ends in failure. */
  processingFails: boolean;
}
