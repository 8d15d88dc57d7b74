import type { AlertStore } from './alerts.ts';
import type { DeletionStore } from './deletions/deletion-store.ts';
import type { ErasureScans } from './erasure/erasure-scans.ts';
import type { EventStore } from './events.ts';
import type { Leases } from './leases.ts';
import type { PausedQueues } from './paused-queues.ts';
import type { PollingStore } from './polling/polling-store.ts';
import type { Reloads } from './reloads.ts';
import type { SocialStore } from './social/social-store.ts';
import type { TelegramStore } from './telegram/telegram-store.ts';

/*
 * The methods that may be called outside a transaction. These are allowlists: a new repository method is available
 * only on `Transaction` until it is listed here.
 */

export interface StoreReader {
  readonly leases: Pick<Leases, 'isHeld' | 'getState' | 'listHolders'>;
  readonly events: Pick<
    EventStore,
    | 'find'
    | 'listDue'
    | 'countPending'
    | 'findOldestTime'
    | 'listExpiredKeys'
    | 'listLeastFailed'
    | 'listUnconfiguredKeys'
  >;
  readonly scans: ErasureScans;
  readonly pausedQueues: Pick<PausedQueues, 'list'>;
  readonly reloads: Pick<Reloads, 'getGeneration' | 'findReport' | 'listReports' | 'hasLocalService'>;
  readonly telegram: TelegramReader;
  readonly polling: PollingReader;
  readonly social: SocialReader;
  readonly deletions: DeletionReader;
  readonly alerts: Pick<
    AlertStore,
    | 'listByKind'
    | 'find'
    | 'listDue'
    | 'getMarker'
    | 'hasStatusChanges'
    | 'listAlertCandidateIds'
    | 'listChatUpdates'
    | 'listPrivateUpdates'
  >;
}

export interface DeletionReader
  extends Pick<
    DeletionStore,
    'getChat' | 'listChatsWithProblems' | 'getProberState' | 'hasBotReaction' | 'listTimerChanges'
  > {
  readonly probes: Pick<
    DeletionStore['probes'],
    | 'get'
    | 'listBySources'
    | 'hasUnenrolled'
    | 'hasDue'
    | 'listDue'
    | 'listByState'
    | 'listNeighbours'
    | 'listUnreported'
  >;
}

export interface TelegramReader {
  readonly inbox: Pick<
    TelegramStore['inbox'],
    | 'find'
    | 'hasWaiting'
    | 'hasAtLeastWaiting'
    | 'hasAlbumPart'
    | 'getCounts'
    | 'listWaitingChatIds'
    | 'listWaiting'
    | 'listParked'
  >;
  readonly updates: Pick<TelegramStore['updates'], 'has' | 'listByMessage' | 'listLastMemberships' | 'list'>;
  readonly chats: Pick<TelegramStore['chats'], 'getCurrentId' | 'find' | 'findIdByUsername' | 'list'>;
  readonly users: Pick<TelegramStore['users'], 'findIdByUsername'>;
  readonly messages: Pick<
    TelegramStore['messages'],
    'find' | 'listBySource' | 'listRange' | 'findVersion' | 'findRecord' | 'list'
  >;
  readonly media: Pick<TelegramStore['media'], 'listByMessage' | 'findStorage' | 'isPathReferenced'>;
  readonly usage: Pick<TelegramStore['usage'], 'get'>;
  readonly reactions: Pick<TelegramStore['reactions'], 'listByMessage'>;
}

export interface PollingReader extends Pick<PollingStore, 'isBeingPolled' | 'getDrainedAt' | 'computeDrainedAt'> {
  readonly schedules: Pick<PollingStore['schedules'], 'list'>;
  readonly runs: Pick<PollingStore['runs'], 'list' | 'countUpdatesSince'>;
  readonly bots: Pick<PollingStore['bots'], 'getState' | 'getLastDrainedAt' | 'findLastGap'>;
}

export interface SocialReader
  extends Pick<SocialStore, 'waitingPublications' | 'reports' | 'listing' | 'console' | 'backfill' | 'activeAccounts'> {
  readonly accounts: Pick<
    SocialStore['accounts'],
    'list' | 'get' | 'findByName' | 'findIdByName' | 'listIdsByCurrentOrLastName' | 'listNames' | 'listNamesByAccount'
  >;
  readonly routes: Pick<
    SocialStore['routes'],
    'listByChat' | 'findChatId' | 'listUnresolved' | 'listUnresolvedUsernames'
  >;
  readonly restores: Pick<SocialStore['restores'], 'listGaps'>;
  readonly sources: Pick<SocialStore['sources'], 'find' | 'findByMessage' | 'get'>;
  readonly publications: Pick<
    SocialStore['publications'],
    'get' | 'listBySource' | 'listWithSources' | 'listMatching' | 'hasReplies'
  >;
  readonly unverifiedPublications: Pick<SocialStore['unverifiedPublications'], 'listDueIds'>;
  readonly attempts: Pick<
    SocialStore['attempts'],
    'listOpen' | 'findPublicationId' | 'listLateWrites' | 'findDueLateWrite'
  >;
  readonly albums: Pick<SocialStore['albums'], 'find' | 'listDueAlbums' | 'findBlockingMessageId'>;
  readonly logins: Pick<SocialStore['logins'], 'findFresh' | 'findGrant'>;
}
