export * from './account-binding.ts';
export * from './account-state.ts';
export type { SubmittedMessage } from './album-debouncer.ts';
export * from './planner.ts';
export * from './publication-queue.ts';
export * from './publish-job-scheduler.ts';
export * from './restore.ts';
export * from './router.ts';
export * from './routing.ts';
