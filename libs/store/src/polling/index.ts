export type { BotState, IntakeGap } from './bots.ts';
export type { HookResult, PollRun, PollRunResult } from './runs.ts';
export type { PollSchedule } from './schedules.ts';
