export { createAlertDeps } from './alert-deps.ts';
export { callOperation } from './call.ts';
export { addAccount } from './configuration/accounts.ts';
export { applyFile, storeServiceConfiguration } from './configuration/apply.ts';
export { getProviderDefinition } from './configuration/providers.ts';
export { recordReport } from './configuration/reports.ts';
export { type ConsoleInput, type ConsoleQueryName, type ConsoleResult, consoleContracts } from './console/contracts.ts';
export { runConsoleQuery } from './console/query.ts';
export type * from './console/schemas.ts';
export { getThumbnail, type ThumbnailSelector } from './console/thumbnails.ts';
export type * from './context.ts';
export type { AccountRow, LoginResult } from './contracts/accounts.ts';
export { type Actions, type ActionVerb, getActionContracts, parseActionName } from './contracts/actions.ts';
export type { BackfillResult } from './contracts/backfill.ts';
export type {
  AccountEditResult,
  ConfigurationStatus,
  ProviderSetup,
  ReloadResult,
  RouteEntry,
} from './contracts/configuration.ts';
export type { OperationContract } from './contracts/contract.ts';
export type { PossibleDeletionRow } from './contracts/deletions.ts';
export { integerField } from './contracts/fields.ts';
export * from './contracts/index.ts';
export type { ChatRow, MessageRow } from './contracts/messages.ts';
export type { FileInput, SendResult } from './contracts/outbound.ts';
export type { RunView, ScheduleView } from './contracts/polling.ts';
export type { Preview, PreviewPart } from './contracts/preview.ts';
export type { PublicationRow } from './contracts/publications.ts';
export type { RuleSuggestion, RuleSuggestions } from './contracts/rules.ts';
export type { FleetStatus, ProcessInfo } from './contracts/status.ts';
export type { ImportResult, UpdateRow } from './contracts/updates.ts';
export { createDeletionDeps } from './deletions.ts';
export { HEARTBEAT_INTERVAL_MS, listRunningProcesses, recordHeartbeat } from './heartbeat.ts';
export { type BackfillOptions, backfillHistory } from './mirroring/backfill.ts';
export { completeLogin, saveGrant } from './mirroring/login.ts';
export { MirrorService } from './mirroring/mirror-service.ts';
export { type CatchUpOptions, catchUp, flushDueAlbums } from './mirroring/publish-inline.ts';
export { resolveRouteUsernames } from './mirroring/route-usernames.ts';
export { submitProducerJob } from './mirroring/submit-message.ts';
export { toPublicationRow } from './mirroring/views.ts';
export { type ExcerptQuery, getPostExcerpt } from './post-excerpt.ts';
export { importExport } from './projection/import.ts';
export { type IngestOptions, ingestStream } from './projection/ingest.ts';
export { getMessageDetail } from './projection/show-message.ts';
export { recordQueueState } from './queue-status.ts';
export { pruneStore } from './retention/prune.ts';
export { getFleetStatus } from './status.ts';
export { findStoreProblem } from './store-status.ts';
