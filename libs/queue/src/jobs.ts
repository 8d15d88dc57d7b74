import { assertBoundedValue, computeDigest, MAX_UPDATE_BYTES, parseOrThrow } from '@tgmirror/base';
import * as z from 'zod';
import { findMessageKeyIssues, findUpdateKeyIssues } from './misspelt-keys.ts';

const telegramObjectSchema = z.record(z.string(), z.unknown(), 'must be an object, as Telegram sent it');

const mirrorOptionFields = {
  account: z.string().min(1).optional(),
  media_required: z.boolean().optional(),
  dry_run: z.boolean().optional(),
};

const mirrorJobSchema = z
  .strictObject({
    update: telegramObjectSchema.optional(),
    message: telegramObjectSchema.optional(),
    ...mirrorOptionFields,
  })
  .refine(({ update, message }) => !update !== !message, 'set exactly one of "update" and "message"')
  .superRefine(({ update, message }, context) => {
    const issues = update
      ? findUpdateKeyIssues(update, Object.keys(mirrorOptionFields))
      : findMessageKeyIssues(message, ['message']);
    for (const issue of issues) context.addIssue({ code: 'custom', ...issue });
  });

/** Starts an account's publisher. The data identifies the triggering publication; SQLite determines what is due. */
const publishJobSchema = z.object({ account: z.string(), ref: z.string(), source_key: z.string(), revision: z.int() });

const emptyJobSchema = z.unknown();

/** The data schema of each job name. Only `mirror_telegram_message` is for external producers. */
export const jobSchemas = {
  mirror_telegram_message: mirrorJobSchema,
  publish: publishJobSchema,
  poll: emptyJobSchema,
  ingest: emptyJobSchema,
  flush: emptyJobSchema,
};

export type JobName = keyof typeof jobSchemas;
export type JobData<N extends JobName> = z.output<(typeof jobSchemas)[N]>;

/** Validates a job's data. Throws a UserError that names the invalid fields. */
export function parseJobData<N extends JobName>(name: N, data: unknown): JobData<N> {
  assertBoundedValue(data, { maxBytes: MAX_UPDATE_BYTES });
  return parseOrThrow(jobSchemas[name], data, { basePath: ['data'] }) as JobData<N>;
}

/** Returns an id that is equal only for duplicates of one publish job. BullMQ rejects ids that contain colons. */
export function createPublishJobId(job: {
  accountId: number | string;
  sourceKey: string;
  revision: number;
  jobSequence: number;
}): string {
  const [account, source] = [job.accountId, job.sourceKey].map((part) => escapeIdPart(String(part)));
  return `publish_${account}_${source}_r${job.revision}_w${job.jobSequence}`;
}

/** Returns an id that is equal for equal `data`, regardless of key order. */
export function createMirrorJobId(data: JobData<'mirror_telegram_message'>): string {
  const { update, message, account, media_required, dry_run = false } = data;
  return `mirror_${computeDigest(JSON.stringify([update, message, account, media_required, dry_run], sortObjectKeys))}`;
}

function escapeIdPart(part: string): string {
  return part.replace(/[%._]/g, (character) => `%${character.charCodeAt(0).toString(16)}`).replaceAll(':', '.');
}

function sortObjectKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
