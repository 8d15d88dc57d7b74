import { lazy } from '@tgmirror/base';
import type { FastifyPluginAsync } from 'fastify';
import type { HealthDeps } from '../health.ts';

export function createMetricsRoute(deps: HealthDeps): FastifyPluginAsync {
  const startedAt = deps.runtime.clock.now();
  const loadCollector = lazy(async () => new (await import('./collector.ts')).MetricsCollector(deps, startedAt));
  return async (server) => {
    server.get('/metrics', async (_, reply) => {
      const { type, text } = await (await loadCollector()).scrape();
      return reply.type(type).send(text);
    });
  };
}
