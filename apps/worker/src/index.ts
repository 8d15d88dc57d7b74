export * from './roles.ts';
export * from './worker.ts';
