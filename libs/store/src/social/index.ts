export { type Account, type AccountName, getAccountSpending } from './accounts.ts';
export type { Album } from './albums.ts';
export type { HistoryEntry, VersionedMessage } from './backfill-queries.ts';
export type { PublicationSummary } from './console-queries.ts';
export type { NewPublication } from './publication-inserter.ts';
export type { Publication, PublicationWithSource } from './publications.ts';
export type { RouteRow } from './routes.ts';
export type { Source } from './sources.ts';
export type { WaitingPublication } from './waiting-publications.ts';
