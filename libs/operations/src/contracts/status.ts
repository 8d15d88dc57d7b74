import { diagnosisSchema } from '@tgmirror/diagnostics';
import { receiverStatusSchema } from '@tgmirror/events';
import { intakeStateSchema } from '@tgmirror/polling';
import * as z from 'zod';
import { accountRowSchema } from './accounts.ts';
import { configurationStatusSchema } from './configuration.ts';
import { defineContract } from './contract.ts';
import { deletionStatusSchema } from './deletions.ts';
import { emptyInput } from './fields.ts';
import { storageStatusSchema } from './retention.ts';

const processInfoSchema = z.object({
  name: z.string().describe('The host name, the process id and a random suffix'),
  roles: z.array(z.string()),
});

const fleetStatusSchema = z.object({
  processes: z.array(processInfoSchema).describe('The running processes that have the database open'),
  configuration: configurationStatusSchema,
  intake: intakeStateSchema,
  removed_from: z
    .array(z.object({ chat_id: z.number(), message: z.string() }))
    .describe('The routed chats that the bot has been removed from'),
  unresolved_routes: z
    .array(z.object({ from: z.string(), message: z.string() }))
    .describe('The usernames of routes that have no chat id yet'),
  removed_accounts: z
    .array(
      z.object({
        account: z.string(),
        provider: z.string(),
        publications: z.record(z.string(), z.int()).describe('The number of waiting, held and failed publications'),
        message: z.string(),
      }),
    )
    .describe('The accounts that are no longer configured, and have unfinished publications'),
  queue: z.object({
    available: z.boolean().describe('False while a running process cannot use Redis'),
    paused: z.array(z.string()).describe('The queues that are paused in BullMQ'),
    problem: z.string().nullable().describe('What is delayed, and the fix'),
  }),
  store: z.object({ problem: z.string().nullable().describe('Why the database cannot be written') }),
  deletions: deletionStatusSchema,
  inbox: z.object({ waiting: z.int(), parked: z.int() }),
  disk: z.object({ free_mb: z.int(), low: z.boolean() }).nullable().describe('Null without a data directory'),
  events: z.array(receiverStatusSchema),
  storage: storageStatusSchema,
  accounts: z.array(accountRowSchema),
});

export type ProcessInfo = z.output<typeof processInfoSchema>;
export type FleetStatus = z.output<typeof fleetStatusSchema>;

export const statusContracts = {
  status: defineContract({
    summary: "Show the running processes, the intake, and each account's state, backlog and last post",
    route: 'GET /status',
    input: emptyInput,
    output: fleetStatusSchema,
  }),
  doctor: defineContract({
    summary: 'Check the setup without posting anything, and report each problem with its fix',
    route: 'POST /doctor',
    input: emptyInput,
    output: diagnosisSchema,
  }),
};
