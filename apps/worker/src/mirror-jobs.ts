import { type Clock, getErrorMessage, UserError } from '@tgmirror/base';
import type { Config, ProviderName } from '@tgmirror/config';
import type { SubmitJob } from '@tgmirror/publish-store';
import type { PublishSessionResult } from '@tgmirror/publisher';
import { type ActionResult, getMirrorQueueName, type Job, type JobQueue, parseJobData } from '@tgmirror/queue';
import type { MirrorSessionDeps, MirrorSessions } from './mirror-sessions.ts';

export interface MirrorJobDeps extends MirrorSessionDeps {
  clock: Clock;
  submitJob: SubmitJob;
}

/** Consumes the mirror queue of `provider`: `publish` jobs start a publisher, and producer jobs submit a post. */
export function consumeMirrorQueue(
  jobQueue: JobQueue,
  provider: ProviderName,
  deps: MirrorJobDeps,
  sessions: MirrorSessions,
): void {
  jobQueue.consume(getMirrorQueueName(provider), deps.config.worker, (job, signal) => {
    if (job.name === 'publish') return handlePublishJob(sessions, job, signal);
    if (job.name === 'mirror_telegram_message') return handleProducerJob(deps, provider, job);
    throw new UserError(
      'invalid',
      `name: a job on this queue must be named mirror_telegram_message, not "${job.name}".`,
    );
  });
}

async function handleProducerJob(
  { submitJob, log }: MirrorJobDeps,
  provider: ProviderName,
  job: Job,
): Promise<ActionResult> {
  const result = await submitJob(provider, job.data);
  for (const { ref, account, status, reason } of result.publications) {
    log.info({ job_id: job.id, ref, account, status, reason }, 'producer job submitted');
  }
  return result;
}

async function handlePublishJob(
  sessions: MirrorSessions,
  job: Job,
  signal: AbortSignal,
): Promise<PublishSessionResult> {
  const result = await sessions.run(parseJobData('publish', job.data).account, job.id, signal);
  const lines = result.publications.map(({ ref, status, reason, urls }) =>
    [ref, status, ...urls, reason ?? ''].join(' '),
  );
  if (result.reason) lines.push(`${result.outcome}: ${result.reason}`);
  if (lines.length > 0) job.log(lines.join('\n'));
  return result;
}

export const listAccountNames = ({ accounts }: Config, providers: ProviderName[]): string[] =>
  Object.entries(accounts).flatMap(([name, { provider }]) => (providers.includes(provider) ? [name] : []));

/** Logs in to each of `names` before its first post, which also reveals invalid credentials early. Never rejects. */
export async function warmUpAccounts(
  { publishers, log }: MirrorJobDeps,
  names: string[],
  signal: AbortSignal,
): Promise<void> {
  const logIn = async (account: string): Promise<unknown> =>
    (await publishers.get(account)).publisher.run({ signal, evenIfIdle: true });
  await Promise.all(
    names.map((account) =>
      logIn(account).catch((error) => log.warn({ account, reason: getErrorMessage(error) }, 'account warm-up failed')),
    ),
  );
}
