export type { Alert } from './alerts.ts';
export * from './backup.ts';
export { type Database, REPEATABLE, StoreUnavailableError } from './database.ts';
export { openStore, type StoreOptions } from './open.ts';
export * from './polling/index.ts';
export * from './social/index.ts';
export * from './store.ts';
export * from './telegram/index.ts';
