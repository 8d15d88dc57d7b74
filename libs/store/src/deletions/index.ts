export { DELETION_DOUBTS, PROBE_FAILURES, PROBE_PROBLEMS } from '../schema/deletions.ts';
export type { ProbedChat, ProberState, TimerChange } from './deletion-store.ts';
export type { Probe } from './probes.ts';
