import type { ProviderName } from '@tgmirror/config';
import type { Post } from '@tgmirror/post';
import type { ProviderData } from '@tgmirror/provider-sdk';
import type { Attempt, Cause, Intent, LateWrite, RemoteState, Status, Track } from '@tgmirror/publication';
import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { MirrorRequest } from '../mirror-request.ts';

/** A remote account and its publishing state. `remote_id` is set at the first login. */
export const socialAccounts = sqliteTable(
  'social_accounts',
  {
    id: integer('id').primaryKey(),
    provider: text('provider').$type<ProviderName>().notNull(),
    /** The account's latest name in the configuration. */
    name: text('name').notNull(),
    remoteId: text('remote_id'),
    handle: text('handle'),
    pausedBy: text('paused_by', { enum: ['operator', 'network'] }),
    pauseReason: text('pause_reason'),
    /** The hash of the credentials that the network rejected. Configuring others ends the pause. */
    rejectedCredentials: text('rejected_credentials'),
    backoffUntil: integer('backoff_until').notNull().default(0),
    backoffKind: text('backoff_kind', { enum: ['rate-limit', 'outage'] }),
    backoffReason: text('backoff_reason'),
    outages: integer('outages').notNull().default(0),
    budget: real('budget'),
    spentDay: integer('spent_day').notNull().default(0),
    spentDollars: real('spent_dollars').notNull().default(0),
    /** The part of `spentDollars` that changed published posts. */
    correctionDollars: real('correction_dollars').notNull().default(0),
    /** The earliest times of the next paced live post and of the next paced backfill post. */
    nextLiveAt: integer('next_live_at').notNull().default(0),
    nextBackfillAt: integer('next_backfill_at').notNull().default(0),
    /** The creation time of the newest post. A clock step does not shift it, because the network has stored it. */
    lastTimestamp: integer('last_timestamp').notNull().default(0),
    /** The sequence number of the last write batch of the current session. */
    batchSequence: integer('batch_sequence').notNull().default(0),
    /** The publications whose media the current session is preparing. Null if there are none. */
    preparingIds: text('preparing_ids', { mode: 'json' }).$type<number[]>(),
    /** Incremented for each publish job, so that a new job is never deduplicated against an old one. */
    jobSequence: integer('job_sequence').notNull().default(0),
    /** Not null while a queued job or a running session will find new work without another job. */
    scheduledAt: integer('scheduled_at'),
    jobId: text('job_id'),
    rateLimitWaits: integer('rate_limit_waits').notNull().default(0),
    lostLeases: integer('lost_leases').notNull().default(0),
  },
  (t) => [uniqueIndex('social_accounts_remote').on(t.provider, t.remoteId)],
);

const accountId = () =>
  integer('account_id')
    .notNull()
    .references(() => socialAccounts.id);

/** Maps each account name of the configuration to an account. */
export const socialAccountNames = sqliteTable('social_account_names', {
  name: text('name').primaryKey(),
  accountId: accountId(),
  /** The hash of the credentials. `since` is when the name was first configured with them. */
  credentials: text('credentials').notNull(),
  since: integer('since').notNull(),
});

export const socialLogins = sqliteTable('social_logins', {
  credentials: text('credentials').primaryKey(),
  login: text('login', { mode: 'json' }).$type<ProviderData>().notNull(),
});

/** Each route that was ever configured, and the chat id that its selector resolved to when it started. */
export const socialRoutes = sqliteTable(
  'social_routes',
  {
    selector: text('selector').notNull(),
    accountId: accountId(),
    chatId: integer('chat_id'),
    startedAt: integer('started_at').notNull(),
    /** When the route was removed from the configuration. */
    endedAt: integer('ended_at'),
    /** Whether the route had ended before it started at `started_at`. */
    isRestarted: integer('is_restarted', { mode: 'boolean' }).notNull().default(false),
  },
  (t) => [primaryKey({ columns: [t.selector, t.accountId] }), index('social_routes_chat').on(t.chatId)],
);

/** For each restore: the range of post dates, in milliseconds, whose publications the backup may lack. */
export const socialRestoreGaps = sqliteTable('social_restore_gaps', {
  since: integer('since').notNull(),
  until: integer('until').notNull(),
});

/** A routed message or album, as last assembled. */
export const socialSources = sqliteTable('social_sources', {
  id: integer('id').primaryKey(),
  key: text('key').notNull().unique(),
  chatId: integer('chat_id').notNull(),
  /** The first message id that was seen, from which record keys are derived. A late album part does not change it. */
  messageId: integer('message_id').notNull(),
  replyToKey: text('reply_to_key'),
  version: text('version'),
  contentHash: text('content_hash').notNull(),
  post: text('post', { mode: 'json' }).$type<Post>().notNull(),
});

export const socialPublications = sqliteTable(
  'social_publications',
  {
    id: integer('id').primaryKey(),
    sourceId: integer('source_id')
      .notNull()
      .references(() => socialSources.id),
    accountId: accountId(),
    /** Copied from the source, for the index that orders each chat's publications. */
    chatId: integer('chat_id').notNull(),
    messageId: integer('message_id').notNull(),
    status: text('status').$type<Status>().notNull(),
    reason: text('reason'),
    cause: text('cause').$type<Cause>(),
    intent: text('intent').$type<Intent>().notNull(),
    retraction: text('retraction'),
    track: text('track').$type<Track>().notNull(),
    revision: integer('revision').notNull(),
    contentHash: text('content_hash').notNull(),
    rowVersion: integer('row_version').notNull().default(0),
    dueAt: integer('due_at').notNull(),
    failureCount: integer('failure_count').notNull(),
    waitingSince: integer('waiting_since'),
    mediaRequired: integer('media_required', { mode: 'boolean' }),
    backdate: integer('backdate'),
    isDirect: integer('is_direct', { mode: 'boolean' }).notNull().default(false),
    mayHaveUnrecordedCopy: integer('may_have_unrecorded_copy', { mode: 'boolean' }).notNull().default(false),
    createdAt: integer('created_at').notNull(),
    /** When the status last changed. */
    changedAt: integer('changed_at').notNull(),
    /** When the status first became `published`. Null until the published row is updated: `changed_at` has it. */
    firstPublishedAt: integer('first_published_at'),
    /** When the operator last dismissed it from the console's list. A later change of status lists it again. */
    dismissedAt: integer('dismissed_at'),
  },
  (t) => [
    uniqueIndex('social_publications_key').on(t.sourceId, t.accountId),
    // `changed_at` precedes `account_id`, so that a commit for many accounts changes one index page.
    index('social_publications_status').on(t.status, t.changedAt, t.accountId),
    index('social_publications_queue')
      .on(t.accountId, t.track, t.chatId, t.messageId)
      .where(sql`${t.status} = 'waiting'`),
    index('social_publications_unverified')
      .on(t.accountId, t.dueAt)
      .where(sql`${t.status} <> 'waiting' and ${t.dueAt} > 0`),
    index('social_publications_pair').on(t.accountId, t.chatId),
    index('social_publications_revised')
      .on(t.changedAt, t.firstPublishedAt, t.status, t.accountId)
      .where(sql`${t.firstPublishedAt} is not null`),
    index('social_publications_omissions')
      .on(t.changedAt)
      .where(sql`${t.status} = 'published' and ${t.reason} is not null`),
  ],
);

/**
 * Publication counts for each status except `waiting`, by the Unix hour of `changed_at`. Triggers maintain them: a
 * migration that rebuilds `social_publications` must recreate the triggers.
 */
export const socialStatusCounts = sqliteTable(
  'social_status_counts',
  {
    accountId: integer('account_id').notNull(),
    status: text('status').$type<Status>().notNull(),
    hour: integer('hour').notNull(),
    count: integer('count').notNull(),
  },
  (t) => [primaryKey({ columns: [t.accountId, t.status, t.hour] })],
);

const publicationId = () =>
  integer('publication_id')
    .notNull()
    .references(() => socialPublications.id);

/** The remote state of each publication. A separate table, because a row that grows causes page splits. */
export const socialRemoteStates = sqliteTable('social_remote_states', {
  id: integer('id').primaryKey(),
  publicationId: publicationId().unique(),
  remoteState: text('remote_state', { mode: 'json' }).$type<RemoteState>().notNull(),
});

/** Inserted before each send, and deleted once its outcome is known. */
export const socialPublishAttempts = sqliteTable('social_publish_attempts', {
  publicationId: publicationId().primaryKey(),
  accountId: accountId(),
  attempt: text('attempt', { mode: 'json' }).$type<Attempt>().notNull(),
});

/** Every remote id that was ever recorded, so that a read-back never attributes a post to another publication. */
export const socialRemoteIds = sqliteTable(
  'social_remote_ids',
  { accountId: accountId(), remoteId: text('remote_id').notNull(), publicationId: publicationId() },
  (t) => [primaryKey({ columns: [t.remoteId, t.accountId] })],
);

/** Writes that were applied, or may have been, after their lease or attempt ended. Each awaits reconciliation. */
export const socialLateWrites = sqliteTable(
  'social_late_writes',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    publicationId: publicationId(),
    accountId: accountId(),
    dueAt: integer('due_at').notNull(),
    lateWrite: text('late_write', { mode: 'json' }).$type<LateWrite>().notNull(),
  },
  (t) => [index('social_late_writes_due').on(t.accountId, t.dueAt)],
);

/** Albums that are being debounced. Their parts are in `tg_messages`. */
export const socialMediaGroups = sqliteTable(
  'social_media_groups',
  {
    chatId: integer('chat_id').notNull(),
    mediaGroupId: text('media_group_id').notNull(),
    /** The chat's posts after this message id wait for the flush. Null if the album already has a source. */
    blockingMessageId: integer('blocking_message_id'),
    lastPartAt: integer('last_part_at').notNull(),
    dueAt: integer('due_at').notNull(),
    onlyEdits: integer('only_edits', { mode: 'boolean' }).notNull(),
    requests: text('requests', { mode: 'json' }).$type<MirrorRequest[]>().notNull(),
  },
  (t) => [primaryKey({ columns: [t.chatId, t.mediaGroupId] })],
);
