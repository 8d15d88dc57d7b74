import { fastifyCookie } from '@fastify/cookie';
import { fastifyStatic } from '@fastify/static';
import { createPublishStoreRoutes } from '@tgmirror/publish-store';
import type { JobQueue } from '@tgmirror/queue';
import { loadOrCreateHttpToken, type Runtime } from '@tgmirror/runtime';
import { createApiRoutes } from './api/routes.ts';
import { createAuthHook } from './auth/auth-hook.ts';
import { Credentials } from './auth/credentials.ts';
import { createLoginRoutes } from './auth/login.ts';
import { createBoardRoutes } from './board/route.ts';
import { CONSOLE_DIRECTORY } from './console-files.ts';
import { createHealthRoutes, type HealthDeps } from './health.ts';
import { closeServer, startListening } from './listen.ts';
import { createMetricsRoute } from './metrics/route.ts';
import { createApiNotFoundHandler } from './not-found.ts';
import { createPageRoutes } from './page-routes.ts';
import { createServer } from './server.ts';
import { createWebhookRoute, WebhookRegistration } from './webhook.ts';

export interface Daemon {
  url: string;
  /** Waits for in-flight requests. Does not close the runtime or the job queue. */
  close(): Promise<void>;
}

/** Serves every HTTP route on `http.host` and `http.port`. */
export async function startDaemon(runtime: Runtime, jobQueue: JobQueue): Promise<Daemon> {
  const { config, clock, log } = runtime;
  const credentials = new Credentials(
    {
      token: loadOrCreateHttpToken(config),
      readToken: config.http.read_token,
      metricsToken: config.http.metrics_token,
    },
    clock,
  );
  const registration = new WebhookRegistration(runtime);
  const healthDeps: HealthDeps = {
    runtime,
    jobQueue,
    isIntakeUp: () => runtime.monitoring.getIntakeState().ok && !registration.isFailing,
  };

  const server = createServer(log);
  server.register(fastifyCookie);
  server.register(fastifyStatic, {
    root: CONSOLE_DIRECTORY,
    prefix: '/assets/',
    index: false,
    decorateReply: false,
  });
  server.register(createHealthRoutes(healthDeps));
  server.register(createLoginRoutes(credentials, log));
  if (config.telegram.intake === 'webhook') server.register(createWebhookRoute(runtime, jobQueue));
  server.register(async (authenticated) => {
    authenticated.addHook('onRequest', createAuthHook(credentials));
    authenticated.setNotFoundHandler(createApiNotFoundHandler(config.providers));
    authenticated.register(createApiRoutes(runtime));
    authenticated.get('/openapi.json', async () =>
      (await import('./api/openapi.ts')).createOpenApiDocument(runtime.config.providers),
    );
    authenticated.register(createPageRoutes(runtime));
    authenticated.register(createMetricsRoute(healthDeps));
    authenticated.register(createBoardRoutes(runtime, jobQueue));
    const { publishStore, submitJob, temporaryStorage } = runtime.publishing;
    authenticated.register(
      createPublishStoreRoutes(publishStore, submitJob, temporaryStorage, runtime.reloads.exchangeRemoteReport),
    );
  });

  const url = await startListening(server, config.http);
  void registration.run();
  return {
    url,
    close() {
      registration.stop();
      return closeServer(server);
    },
  };
}
