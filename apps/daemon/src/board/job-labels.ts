import type { ExternalJobUrl } from '@bull-board/api/typings/app';
import { getMirrorQueueName } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import { formatRef } from '@tgmirror/telegram';
import * as z from 'zod';

/** `data` is untrusted: any producer may have written it. */
interface BoardJob {
  name: string;
  data?: unknown;
  returnvalue?: unknown;
  finishedOn?: number | null | undefined;
}

interface JobPost {
  chatId: number;
  messageId: number;
}

/** The part of a title that follows the job's name. It starts with a ref. */
const TITLE_SUFFIX_PATTERN = / -?\d+\/\d+(?: .*)?$/s;

const optionalString = z.string().optional().catch(undefined);
const refSchema = z.string().regex(/^-?\d{1,16}\/\d{1,10}$/);
const messageSchema = z.object({ chat: z.object({ id: z.int() }), message_id: z.int().nonnegative() });
const jobDataSchema = z
  .object({
    account: optionalString,
    ref: refSchema.optional().catch(undefined),
    source_key: optionalString,
    message: z.unknown().optional(),
    update: z.looseObject({}).optional().catch(undefined),
  })
  .catch({});
const jobResultSchema = z
  .object({ source_key: optionalString, publications: z.array(z.object({ ref: z.string() })).catch([]) })
  .catch({ publications: [] });

/**
 * Formats the job's name, its post's ref and first words, and the status for each of its accounts. These are read from
 * SQLite on each call, so that a forgotten post's words are not shown. Only an unfinished job falls back to its data.
 */
export function formatJobTitle({ monitoring }: Runtime, queueName: string, job: BoardJob): string {
  const post = findJobPost(job);
  if (!post) return job.name;
  const result = jobResultSchema.parse(job.returnvalue);
  const { account, source_key: sourceKey = result.source_key, update, message } = jobDataSchema.parse(job.data);
  const ref = formatRef(post.chatId, post.messageId);
  const pendingUpdate = job.finishedOn ? undefined : (update ?? message);
  const excerpt = monitoring.getPostExcerpt({ ...post, sourceKey, pendingUpdate });
  const statuses = (sourceKey === undefined ? [] : monitoring.listSourcePublications(sourceKey))
    .filter((row) => getMirrorQueueName(row.provider) === queueName && row.account === (account ?? row.account))
    .map((row) => `${row.account}: ${row.status}${row.reason ? ` (${row.reason})` : ''}`);
  const outcome = statuses.join(', ') || account;
  const postCount = new Set(result.publications.map((publication) => publication.ref)).size;
  return [
    job.name,
    ref,
    excerpt && `“${excerpt}”`,
    outcome && `→ ${outcome}`,
    postCount > 1 && `· ${postCount} posts in this job`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The inverse of `formatJobTitle`. Returns any other `title` unchanged. */
export const parseJobName = (title: string): string => title.replace(TITLE_SUFFIX_PATTERN, '');

/** Links to the job's post in the console, or to the console's first page if the job names no post. */
export function getJobLink(job: BoardJob): ExternalJobUrl {
  const post = findJobPost(job);
  if (!post) return { href: '/', displayText: 'Open the console' };
  const query = encodeURIComponent(formatRef(post.chatId, post.messageId));
  return { href: `/?query=${query}`, displayText: 'Show in the console' };
}

/** The post that triggered a publish job, or the message in a producer job's data. */
function findJobPost(job: BoardJob): JobPost | undefined {
  const { ref, message: bareMessage, update = {} } = jobDataSchema.parse(job.data);
  const [chatId, messageId] = ref?.split('/').map(Number) ?? [];
  if (chatId !== undefined && messageId !== undefined) return { chatId, messageId };
  const [message] = [bareMessage, update, ...Object.values(update)].flatMap(
    (value) => messageSchema.safeParse(value).data ?? [],
  );
  return message && { chatId: message.chat.id, messageId: message.message_id };
}
