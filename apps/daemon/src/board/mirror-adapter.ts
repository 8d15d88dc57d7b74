import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { JobCleanStatus, JobStatus } from '@bull-board/api/typings/app';
import { HTTP_STATUS_BY_CODE } from '../errors.ts';
import { parseJobName } from './job-labels.ts';

type Job = Awaited<ReturnType<BullMQAdapter['addJob']>>;
type JobOptions = Parameters<BullMQAdapter['addJob']>[2];

/** Limits how long Redis blocks other clients while it reads a page of jobs. */
const PAGE_SIZE = 500;

const PROTECTED_JOB_MESSAGE =
  "A producer's job holds the only copy of its post until it has run, so the job cannot be removed or edited. " +
  'To stop the post, pause the account, let the job run, and retract the publication.';

const isPendingProducerJob = (job: Job): boolean => job.name === 'mirror_telegram_message' && !job.finishedOn;

const rejectChange = (message = PROTECTED_JOB_MESSAGE): Promise<never> =>
  Promise.reject(Object.assign(new Error(message), { statusCode: HTTP_STATUS_BY_CODE.conflict }));

/** Keeps Bull Board from losing a post: only finished jobs, and jobs that the sweep can recreate, are removable. */
export class MirrorAdapter extends BullMQAdapter {
  /**
   * Bull Board's Duplicate form submits the job's title as `title`, and the original's options. BullMQ would add no job
   * with the original's id or deduplication key. SQLite detects a repeated post, so neither is needed.
   */
  override addJob(title: string, data: unknown, options: JobOptions): Promise<Job> {
    const name = parseJobName(title);
    const duplicateOptions = { ...options, jobId: undefined, deduplication: undefined, de: undefined };
    return super.addJob(name, data, name === title ? options : duplicateOptions);
  }

  override async getJob(id: string): Promise<Job | undefined> {
    const job = await super.getJob(id);
    return job && isPendingProducerJob(job)
      ? Object.assign(job, { remove: () => rejectChange(), updateData: () => rejectChange() })
      : job;
  }

  override clean(status: JobCleanStatus, graceMs: number): Promise<void> {
    if (status === 'completed' || status === 'failed') return super.clean(status, graceMs);
    return this.#removeUnprotectedJobs([status === 'wait' ? 'waiting' : status]);
  }

  override empty(): Promise<void> {
    return this.#removeUnprotectedJobs(['waiting', 'prioritized']);
  }

  override obliterate(): Promise<void> {
    return rejectChange(
      "Obliterating would lose producers' posts. Empty the queue and clean its finished jobs instead.",
    );
  }

  /** Removes jobs individually: a bulk removal would also delete a producer job that arrived after the check. */
  async #removeUnprotectedJobs(statuses: JobStatus[]): Promise<void> {
    const removableJobs: Job[] = [];
    let hasProtectedJobs = false;
    for (let start = 0; ; start += PAGE_SIZE) {
      const jobs = await this.getJobs(statuses, start, start + PAGE_SIZE - 1);
      if (jobs.length === 0) break;
      hasProtectedJobs ||= jobs.some(isPendingProducerJob);
      removableJobs.push(...jobs.filter((job) => !isPendingProducerJob(job)));
    }
    // Removal fails for a job that a worker has locked since it was listed. That job is leaving the queue anyway.
    await Promise.allSettled(removableJobs.map((job) => job.remove()));
    if (hasProtectedJobs) await rejectChange();
  }
}
