import { UserError } from '@tgmirror/base';
import { LONG_POLL_SECONDS } from '@tgmirror/polling';
import type { PollSchedule, Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { ScheduleView } from '../contracts/polling.ts';
import { toRunView, toScheduleView } from './views.ts';

export async function addSchedule(
  context: OperationContext,
  input: ParsedInput<'schedules.add'>,
): Promise<ScheduleView> {
  const { store, clock } = context;
  if (input.hook_names) (await context.getHooks()).select(input.hook_names);
  return store.write(({ polling }) => {
    const schedule: PollSchedule = {
      name: input.name ?? generateScheduleName(store.polling.schedules.list()),
      enabled: input.enabled,
      intervalSeconds: input.interval_seconds,
      timeoutSeconds: input.timeout_seconds ?? (input.interval_seconds === 0 ? LONG_POLL_SECONDS : 0),
      limit: input.limit,
      allowedUpdates: input.allowed_updates ?? null,
      hookNames: input.hook_names ?? null,
      source: input.source,
      lastRunAt: null,
      nextRunAt: clock.now(),
    };
    if (polling.schedules.add(schedule)) return toScheduleView(schedule);
    throw new UserError('conflict', `A schedule named "${schedule.name}" exists. Remove it, or choose another name.`);
  });
}

export function listSchedules({ store }: OperationContext): OperationResult<'schedules.list'> {
  return store.polling.schedules.list().map(toScheduleView);
}

export function listRuns(
  { store }: OperationContext,
  input: ParsedInput<'schedules.runs'>,
): OperationResult<'schedules.runs'> {
  return store.polling.runs.list({ schedule: input.name, limit: input.limit }).map(toRunView);
}

export const enableSchedule = createScheduleHandler((schedules, name) => schedules.setEnabled(name, true));
export const disableSchedule = createScheduleHandler((schedules, name) => schedules.setEnabled(name, false));
export const removeSchedule = createScheduleHandler((schedules, name) => schedules.remove(name));

/** `update` returns undefined if no schedule has that name. */
function createScheduleHandler(
  update: (schedules: Transaction['polling']['schedules'], name: string) => PollSchedule | undefined,
) {
  return async ({ store }: OperationContext, { name }: { name: string }): Promise<ScheduleView> => {
    const schedule = await store.write(({ polling }) => update(polling.schedules, name));
    if (schedule) return toScheduleView(schedule);
    throw new UserError('not_found', `No schedule is named "${name}". \`tgmirror schedules list\` shows them.`);
  };
}

function generateScheduleName(schedules: PollSchedule[]): string {
  let number = 1;
  while (schedules.some((schedule) => schedule.name === `poll-${number}`)) number += 1;
  return `poll-${number}`;
}
