import { readFileSync } from 'node:fs';
import { MINUTE } from '@tgmirror/base';
import { getAccountLeaseName } from '@tgmirror/planning';
import { expect, test } from 'vitest';
import type { DaemonClient } from '../support/daemon-client.ts';
import { expectPoll } from '../support/wait.ts';
import { createDaemonEnvironment } from './fixture.ts';

const SKY_LABELS = 'account="sky",provider="bluesky"';
const TOOT_LABELS = 'account="toot",provider="mastodon"';

/** Returns the value of each sample, keyed by its name and labels. */
async function scrapeMetrics({ request }: DaemonClient): Promise<Record<string, number>> {
  const samples = (await request('/metrics')).text.matchAll(/^tgmirror_(\S+) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
}

const expectMetrics = (daemon: DaemonClient, samples: Record<string, number>) =>
  expectPoll(() => scrapeMetrics(daemon)).toMatchObject(samples);

test('every metric is declared at startup, and the names match the alert rules and the docs', async () => {
  const { text, headers } = await (await createDaemonEnvironment()).request('/metrics');
  expect(headers.get('content-type')).toContain('version=0.0.4');
  const readMetricNames = (file: string) =>
    new Set(readFileSync(new URL(`../../../../${file}`, import.meta.url), 'utf8').match(/\btgmirror_[a-z_]+/g));
  const declared = text.match(/(?<=^# TYPE )\w+/gm);
  expect(declared).toEqual(expect.arrayContaining([...readMetricNames('infra/alerts.yml')]));
  expect([...readMetricNames('docs/monitoring.md')]).toEqual(expect.arrayContaining(declared ?? []));
});

test('posts, polls, a rate limit and the wait that it causes are counted', async () => {
  const daemon = await createDaemonEnvironment();
  const { sandbox, channel, clock } = daemon;
  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + 10 * MINUTE });
  const message = channel.post({ text: 'Hello' });
  await expectMetrics(daemon, {
    [`publications{${SKY_LABELS},status="published"}`]: 1,
    [`publications{${TOOT_LABELS},status="waiting"}`]: 1,
    [`publications{${TOOT_LABELS},status="failed"}`]: 0,
    [`rate_limit_waits_total{${TOOT_LABELS}}`]: 1,
    [`account_rate_limited{${TOOT_LABELS}}`]: 1,
    [`oldest_waiting_seconds{${SKY_LABELS}}`]: 0,
    [`publish_latency_seconds_count{${SKY_LABELS}}`]: 1,
    updates_total: 1,
  });
  clock.advance(5 * MINUTE);
  const later = await scrapeMetrics(daemon);
  expect(later[`oldest_waiting_seconds{${TOOT_LABELS}}`]).toBeGreaterThanOrEqual(300);
  expect(later.polls_total).toBeGreaterThan(0);

  clock.advance(6 * MINUTE);
  await expectMetrics(daemon, {
    [`oldest_waiting_seconds{${TOOT_LABELS}}`]: 0,
    [`publish_latency_seconds_bucket{le="300",${TOOT_LABELS}}`]: 0,
    [`publish_latency_seconds_bucket{le="900",${TOOT_LABELS}}`]: 1,
  });
  channel.edit(message, { text: 'Hello again' });
  await expectPoll(() => daemon.toot.getTexts()).toEqual(['Hello again']);
  await expectMetrics(daemon, {
    [`publications{${TOOT_LABELS},status="published"}`]: 1,
    [`publish_latency_seconds_count{${TOOT_LABELS}}`]: 1,
  });
});

test("a crashed worker's expired lease and a paused account are counted", async () => {
  const daemon = await createDaemonEnvironment();
  const { store } = daemon.runtime;
  const leaseName = getAccountLeaseName(store.social.accounts.findIdByName('sky') ?? 0);
  await expectPoll(() => store.social.accounts.findByName('sky')?.remoteId).toBeTruthy();
  await expectPoll(() => store.write(({ leases }) => leases.claim(leaseName, 'dead', 1))).toBeDefined();
  daemon.channel.post({ text: 'Hello' });
  await daemon.post('/v1/accounts/pause', { account: 'toot' });
  await expectMetrics(daemon, { [`lost_leases_total{${SKY_LABELS}}`]: 1, [`account_paused{${TOOT_LABELS}}`]: 1 });
});
