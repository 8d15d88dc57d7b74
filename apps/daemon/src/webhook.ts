import { computeBackoffMs, getErrorMessage, MAX_UPDATE_BYTES } from '@tgmirror/base';
import type { JobQueue } from '@tgmirror/queue';
import type { Runtime } from '@tgmirror/runtime';
import type { FastifyPluginAsync, FastifyRequest } from 'fastify';
import { HttpError } from './errors.ts';
import { throttleCalls } from './throttle-calls.ts';

/** Under load, deliveries share an ingest job and its commit. A lone delivery does not wait. */
const MIN_INGEST_INTERVAL_MS = 50;

const getSecretHeader = ({ headers }: FastifyRequest): string | undefined =>
  headers['x-telegram-bot-api-secret-token']?.toString();

export function createWebhookRoute(runtime: Runtime, jobQueue: JobQueue): FastifyPluginAsync {
  const enqueueIngest = throttleCalls(() => jobQueue.add('ingest', { name: 'ingest' }), MIN_INGEST_INTERVAL_MS);
  return async (server) => {
    server.addHook('onRequest', async (request) => {
      if (runtime.webhook.isValidSecret(getSecretHeader(request))) return;
      throw new HttpError('unauthorized', 'The header X-Telegram-Bot-Api-Secret-Token is missing or invalid.');
    });
    server.post('/telegram/webhook', { bodyLimit: MAX_UPDATE_BYTES }, async (request) => {
      await runtime.webhook.receive({ secret: getSecretHeader(request), update: request.body });
      enqueueIngest();
      return { ok: true };
    });
  };
}

/** Registers `telegram.webhook_url`, if set. Retries with backoff, since Telegram may be unavailable at start-up. */
export class WebhookRegistration {
  readonly #runtime: Runtime;
  readonly #abortController = new AbortController();
  #failureCount = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get isFailing(): boolean {
    return this.#failureCount > 0;
  }

  /** Never rejects. */
  async run(): Promise<void> {
    const { log, clock, config } = this.#runtime;
    const { signal } = this.#abortController;
    while (!signal.aborted) {
      try {
        const isRegistered = await this.#runtime.webhook.register();
        if (isRegistered) log.info({ webhook_url: config.telegram.webhook_url }, 'webhook registered');
        this.#failureCount = 0;
        return;
      } catch (error) {
        this.#failureCount += 1;
        if (!signal.aborted) log.warn({ reason: getErrorMessage(error) }, 'webhook registration failed; retrying');
        await clock.sleep(computeBackoffMs(this.#failureCount), signal);
      }
    }
  }

  stop(): void {
    this.#abortController.abort();
  }
}
