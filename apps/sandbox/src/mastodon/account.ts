import { randomUUID } from 'node:crypto';
import { FakeAccount, type ProcessingSettings, type TimelinePost } from '../core/account.ts';
import { type MediaFile, toTimelineMedia } from '../core/media-file.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { IdempotencyKeys, type IdempotencyMode } from './idempotency.ts';
import { extractEntities } from './status-text.ts';

/** The configurable server behaviour for one account. */
export interface MastodonSettings extends ProcessingSettings {
  idempotency: IdempotencyMode;
  /** The token's scopes. `read` and `write` include their sub-scopes. */
  scopes: string[];
  /** The account's default visibility. */
  privacy: string;
  /** A suspended account's list of statuses is empty. */
  suspended: boolean;
  /** If set, a create returns a generated id and stores nothing. */
  spamListed: boolean;
  /** Like `spamListed`, for a status whose text or content warning contains one of these, in any letter case. */
  spammyTexts: string[];
}

/** An uploaded file. */
export interface Attachment {
  readonly id: string;
  readonly account: MastodonAccount;
  readonly file: MediaFile;
  readonly uploadedAt: number;
  description: string;
  state: 'processing' | 'ready' | 'failed';
  remainingPolls: number;
  statusId: string | undefined;
}

/** The part of a status that an edit replaces. */
export interface StatusContent {
  text: string;
  spoiler: string;
  sensitive: boolean;
  language: string;
  media: Attachment[];
}

/** A status as the server stores it. */
export interface Status extends StatusContent {
  readonly id: string;
  readonly account: MastodonAccount;
  readonly parent: Status | undefined;
  readonly visibility: string;
  readonly createdAt: number;
  editedAt: number | undefined;
  edits: number;
  deleted: boolean;
}

/** A Mastodon account's entry in tgmirror.yaml. */
export interface MastodonConfig {
  provider: 'mastodon';
  url: string;
  access_token: string;
}

const DEFAULT_SETTINGS: MastodonSettings = {
  idempotency: 'correct',
  scopes: ['read', 'write'],
  privacy: 'public',
  suspended: false,
  spamListed: false,
  spammyTexts: [],
  processingPolls: 0,
  processingFails: false,
};

/** An account and its statuses. */
export class MastodonAccount extends FakeAccount {
  token: string = randomUUID();
  readonly settings: MastodonSettings;
  readonly idempotencyKeys: IdempotencyKeys;
  /** Sorted by id, including deleted statuses. */
  readonly statuses: Status[] = [];
  readonly url: string;

  constructor(
    name: string,
    readonly id: string,
    context: SandboxContext,
    private readonly serverUrl: string,
    settings: Partial<MastodonSettings>,
  ) {
    super(name, context);
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.idempotencyKeys = new IdempotencyKeys(context.now);
    this.url = `${serverUrl}/@${name}`;
  }

  get config(): MastodonConfig {
    return { provider: 'mastodon', url: this.serverUrl, access_token: this.token };
  }

  getTimeline(): TimelinePost[] {
    return this.statuses.filter((status) => !status.deleted).map(toTimelinePost);
  }

  /** Expires every Idempotency-Key, as the server does after an hour. */
  expireIdempotencyKeys(): void {
    this.idempotencyKeys.clear();
  }

  add(status: Status): void {
    this.statuses.push(status);
    this.recordWrite('create', status.id, status.text);
  }

  edit(status: Status, content: StatusContent): void {
    Object.assign(status, content, { editedAt: this.context.now(), edits: status.edits + 1 });
    this.recordWrite('edit', status.id, status.text);
  }

  delete(status: Status): void {
    status.deleted = true;
    this.recordWrite('delete', status.id, status.text);
  }

  /** Deletes a status, as its owner would in the app. */
  deleteManually(id: string): void {
    const status = this.statuses.findLast((candidate) => candidate.id === id);
    if (status && !status.deleted) this.delete(status);
  }
}

function toTimelinePost(status: Status): TimelinePost {
  const { id, text, sensitive, language, visibility, edits } = status;
  return {
    id,
    url: `${status.account.url}/${id}`,
    text,
    ...extractEntities(text),
    media: status.media.map(({ file, description }) => toTimelineMedia(file, description)),
    replyTo: status.parent?.id,
    contentWarning: status.spoiler || undefined,
    sensitive,
    language,
    visibility,
    card: undefined,
    createdAt: new Date(status.createdAt).toISOString(),
    edits,
  };
}
