export { HEALTHY_BOT_STATE, requiresOperator } from './bot-health.ts';
export type { PollingDeps } from './deps.ts';
export { type Hook, HookRegistry, loadHooks, type PolledBatch } from './hooks.ts';
export { getIntakeState, type IntakeState, intakeStateSchema } from './intake-state.ts';
export { BUILT_IN_SCHEDULE, LONG_POLL_SECONDS, MAX_BATCH_SIZE, MAX_POLL_TIMEOUT_SECONDS } from './plan.ts';
export { Poller, type PollOptions, type PollScheduler } from './poller.ts';
export { getBotState } from './record-run.ts';
export { isPollDue, pollDueSchedules, runPollLoop } from './run-due.ts';
export { isWebhookSecret, receiveWebhook, registerWebhook } from './webhook.ts';
