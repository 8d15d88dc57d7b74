export * from './action-result.ts';
export * from './in-process-job-queue.ts';
export type { Job, JobHandler, JobQueue, NewJob, QueueState } from './job-queue.ts';
export * from './jobs.ts';
export * from './open-job-queue.ts';
export * from './queues.ts';
