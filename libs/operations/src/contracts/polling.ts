import { DAY, SECOND } from '@tgmirror/base';
import { BUILT_IN_SCHEDULE, intakeStateSchema, MAX_BATCH_SIZE, MAX_POLL_TIMEOUT_SECONDS } from '@tgmirror/polling';
import { UPDATE_KINDS } from '@tgmirror/telegram';
import * as z from 'zod';
import { defineContract } from './contract.ts';
import { booleanField, createLimitField, emptyInput, integerField, isoTimeSchema } from './fields.ts';

const runViewSchema = z.object({
  id: z.int(),
  schedule: z.string().nullable().describe('Null for a manual poll'),
  status: z.enum(['running', 'succeeded', 'failed', 'rate_limited', 'paused', 'cancelled', 'lease_lost']),
  started_at: isoTimeSchema,
  finished_at: isoTimeSchema.nullable(),
  updates: z.int(),
  error: z.string().nullable(),
  hooks: z.array(z.object({ name: z.string(), error: z.string().nullable() })),
});

const scheduleViewSchema = z.object({
  name: z.string(),
  enabled: z.boolean(),
  interval_seconds: z.int(),
  timeout_seconds: z.int(),
  limit: z.int(),
  allowed_updates: z.array(z.string()).nullable().describe('Null means every kind'),
  hook_names: z.array(z.string()).nullable().describe('Null means every hook'),
  source: z.string(),
  last_run_at: isoTimeSchema.nullable(),
  next_run_at: isoTimeSchema.nullable(),
});

export type RunView = z.output<typeof runViewSchema>;
export type ScheduleView = z.output<typeof scheduleViewSchema>;

/** A list of names, or the comma-separated string that a command line supplies. */
const nameListField = z
  .union([z.string(), z.array(z.string())])
  .transform((value) => [value].flat().flatMap((text) => text.split(',').map((name) => name.trim())))
  .transform((names) => [...new Set(names.filter(Boolean))]);

const updateKindsField = nameListField
  .transform((kinds) => kinds.map((kind) => kind.toLowerCase()))
  .pipe(z.array(z.enum(UPDATE_KINDS)).min(1, 'name a kind of update, or omit this field to receive all kinds'));

const scheduleNameField = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'use up to 64 letters, digits, dots, dashes and underscores');

/** The input fields that a schedule and a manual poll share. */
const pollPlanFields = {
  timeout_seconds: integerField
    .min(0)
    .max(MAX_POLL_TIMEOUT_SECONDS)
    .optional()
    .describe(`The long-poll timeout, 0 to ${MAX_POLL_TIMEOUT_SECONDS}`),
  limit: integerField
    .min(1)
    .max(MAX_BATCH_SIZE)
    .default(MAX_BATCH_SIZE)
    .describe(`The maximum number of updates in a batch, 1 to ${MAX_BATCH_SIZE}`),
  hook_names: nameListField.optional().describe('The hooks that receive each batch. Default: all'),
  source: z
    .string()
    .trim()
    .min(1)
    .max(64)
    .default(BUILT_IN_SCHEDULE.source)
    .describe('The label for the stored updates'),
};

const defineScheduleUpdate = (verb: string, summary: string) =>
  defineContract({
    summary,
    route: `POST /schedules/${verb}`,
    input: z.strictObject({ name: scheduleNameField }),
    output: scheduleViewSchema,
  });

export const pollingContracts = {
  poll: defineContract({
    summary: 'Fetch one batch of updates from Telegram, and ingest it',
    route: 'POST /poll',
    input: z.strictObject(pollPlanFields),
    output: runViewSchema,
  }),
  'schedules.add': defineContract({
    summary: 'Add a polling schedule; the built-in one then no longer applies',
    route: 'POST /schedules',
    input: z.strictObject({
      name: scheduleNameField
        .refine((name) => name !== BUILT_IN_SCHEDULE.name, `"${BUILT_IN_SCHEDULE.name}" is reserved`)
        .optional()
        .describe('Default: poll-1, poll-2, …'),
      interval_seconds: integerField
        .min(0)
        .max(DAY / SECOND - 1, 'must be under a day, since Telegram drops updates after 24 hours')
        .default(0)
        .describe('The delay between the end of one run and the start of the next'),
      ...pollPlanFields,
      allowed_updates: updateKindsField.optional().describe('The kinds of update to receive. Default: all'),
      enabled: booleanField.default(true),
    }),
    output: scheduleViewSchema,
  }),
  'schedules.list': defineContract({
    summary: 'List the polling schedules',
    route: 'GET /schedules',
    input: emptyInput,
    output: z.array(scheduleViewSchema),
  }),
  'schedules.enable': defineScheduleUpdate('enable', 'Enable a disabled schedule'),
  'schedules.disable': defineScheduleUpdate('disable', 'Disable a schedule without removing it'),
  'schedules.remove': defineScheduleUpdate('remove', 'Remove a schedule; its runs stay listed'),
  'schedules.runs': defineContract({
    summary: 'List the latest polls, newest first',
    route: 'GET /schedules/runs',
    input: z.strictObject({ name: scheduleNameField.optional(), limit: createLimitField(1000, 20) }),
    output: z.array(runViewSchema),
  }),
  'schedules.run-due': defineContract({
    summary: 'Run each due schedule once, and ingest its updates',
    route: 'POST /schedules/run-due',
    input: emptyInput,
    output: z.array(runViewSchema),
  }),
  'intake.resume': defineContract({
    summary: 'Resume paused polling',
    route: 'POST /intake/resume',
    input: emptyInput,
    output: intakeStateSchema,
  }),
};
