import { Counter, Gauge, Histogram, Registry } from '@prometheus-io/client';
import { HOUR, SECOND } from '@tgmirror/base';
import type { AccountRow } from '@tgmirror/operations';
import { checkQueue, type HealthDeps } from '../health.ts';
import { getAccountLabels, METRIC_DEFINITIONS, type MetricsSnapshot } from './definitions.ts';

const LATENCY_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 21_600];

/** Bounds the latency query of the first scrape after a long gap. */
const MAX_LOOKBACK_MS = HOUR;

/** Reads every metric from SQLite at each scrape, so that one daemon reports for the whole fleet. */
export class MetricsCollector {
  readonly #deps: HealthDeps;
  readonly #latency = new Histogram<string>({
    name: 'tgmirror_publish_latency_seconds',
    help: 'Time from planning a new live post to publishing it.',
    labelNames: ['account', 'provider'],
    buckets: LATENCY_BUCKETS,
    registers: [],
  });
  /** For each account, the time before which its posts are in the histogram. */
  readonly #observedUntil = new Map<string, number>();
  readonly #startedAt: number;

  constructor(deps: HealthDeps, startedAt: number) {
    this.#deps = deps;
    this.#startedAt = startedAt;
  }

  async scrape(): Promise<{ type: string; text: string }> {
    const { runtime, jobQueue, isIntakeUp } = this.#deps;
    const { monitoring, clock } = runtime;
    const isQueueUp = await checkQueue(jobQueue);
    const snapshot = { ...monitoring.getStatus(), now: clock.now(), isIntakeUp: isIntakeUp() };
    // Every publication before `committedUntil` is committed. If the write lock is busy, the next scrape catches up.
    const committedUntil = await monitoring.getCommittedTime().catch(() => 0);
    this.#observeLatencies(snapshot.accounts, committedUntil);

    const registry = createRegistry({ ...snapshot, isQueueUp });
    registry.registerMetric(this.#latency);
    return { type: registry.contentType, text: await registry.metrics() };
  }

  #observeLatencies(rows: AccountRow[], until: number): void {
    const { monitoring } = this.#deps.runtime;
    for (const row of rows) {
      const labels = getAccountLabels(row);
      if (!this.#observedUntil.has(row.account)) this.#latency.zero(labels);
      const from = Math.max(this.#observedUntil.get(row.account) ?? this.#startedAt, until - MAX_LOOKBACK_MS);
      const to = Math.max(until, from);
      const latencies = monitoring.listPublishLatencies(row.account, from, to);
      for (const latencyMs of latencies) this.#latency.observe(labels, Math.max(latencyMs, 0) / SECOND);
      this.#observedUntil.set(row.account, to);
    }
  }
}

function createRegistry(snapshot: MetricsSnapshot): Registry {
  const registry = new Registry();
  for (const [name, [help, collectSamples]] of Object.entries(METRIC_DEFINITIONS)) {
    const samples = collectSamples(snapshot).filter(([, value]) => value !== null);
    if (!samples[0]) continue;
    const options = { name: `tgmirror_${name}`, help, labelNames: Object.keys(samples[0][0]), registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, Number(value));
  }
  return registry;
}
