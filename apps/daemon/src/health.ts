import type { JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyPluginAsync } from 'fastify';

/** The components whose health `/readyz` and `/metrics` report. */
export interface HealthDeps {
  runtime: Runtime;
  jobQueue: JobQueue;
  isIntakeUp(): boolean;
}

/** These routes are unauthenticated, so they report which component is down but never the reason. */
export function createHealthRoutes({ runtime, jobQueue, isIntakeUp }: HealthDeps): FastifyPluginAsync {
  return async (server) => {
    server.get('/healthz', () => ({ ok: true }));

    server.get('/readyz', async (_, reply) => {
      const [store, queue, intake] = await Promise.all([
        runCheck(() => runtime.monitoring.checkWritable().then(() => true)),
        runCheck(() => checkQueue(jobQueue)),
        runCheck(isIntakeUp),
      ]);
      const ready = store && queue && intake;
      return reply.code(ready ? 200 : 503).send({ ready, store, queue, intake });
    });
  };
}

/** False while Redis is unavailable, or any queue is paused. */
export async function checkQueue(jobQueue: JobQueue): Promise<boolean> {
  const { isAvailable, pausedQueues } = await jobQueue.checkState();
  return isAvailable && pausedQueues.length === 0;
}

async function runCheck(check: () => boolean | Promise<boolean>): Promise<boolean> {
  try {
    return await check();
  } catch {
    return false;
  }
}
