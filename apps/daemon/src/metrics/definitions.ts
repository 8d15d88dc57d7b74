import { MIB, SECOND } from '@tgmirror/base';
import type { AccountRow, FleetStatus } from '@tgmirror/operations';

/** The state read for one scrape. */
export interface MetricsSnapshot extends FleetStatus {
  now: number;
  isQueueUp: boolean;
  isIntakeUp: boolean;
}

/** Null means unknown, and produces no sample. */
type SampleValue = number | boolean | null;
type Sample = [labels: Record<string, string>, value: SampleValue];
type Collector = (snapshot: MetricsSnapshot) => Sample[];

export const getAccountLabels = ({ account, provider }: AccountRow): Record<string, string> => ({ account, provider });

const collectUnlabelled =
  (getValue: (snapshot: MetricsSnapshot) => SampleValue): Collector =>
  (snapshot) => [[{}, getValue(snapshot)]];

const collectPerAccount =
  (getValue: (row: AccountRow, now: number) => SampleValue): Collector =>
  ({ accounts, now }) =>
    accounts.map((row) => [getAccountLabels(row), getValue(row, now)]);

const toUnixSeconds = (time: string | null): SampleValue => (time ? Date.parse(time) / SECOND : null);

/** Keyed by name without the `tgmirror_` prefix. A `_total` metric is a counter stored in SQLite; the rest are gauges. */
export const METRIC_DEFINITIONS: Record<string, [help: string, collect: Collector]> = {
  publications: [
    'Publications by current status.',
    ({ accounts }) =>
      accounts.flatMap((row) =>
        Object.entries(row.publications).map(
          ([status, count]): Sample => [{ ...getAccountLabels(row), status }, count],
        ),
      ),
  ],
  oldest_waiting_seconds: [
    'How long the oldest live post has waited; 0 if no post is waiting.',
    collectPerAccount(({ oldest_waiting_at: since }, now) => (since ? (now - Date.parse(since)) / SECOND : 0)),
  ],
  last_post_timestamp_seconds: [
    'When the account last published.',
    collectPerAccount((row) => toUnixSeconds(row.last_post_at)),
  ],
  account_paused: [
    '1 while the operator or the network has paused the account.',
    collectPerAccount((row) => row.state === 'paused'),
  ],
  account_rate_limited: [
    '1 while the account is rate-limited.',
    collectPerAccount((row) => row.state === 'rate_limited'),
  ],
  spent_today_dollars: [
    "Today's estimated cost, for a network that charges.",
    collectPerAccount((row) => row.spent_today),
  ],
  rate_limit_waits_total: ['Waits for a rate limit.', collectPerAccount((row) => row.rate_limit_waits)],
  lost_leases_total: [
    'Leases that expired because a worker crashed or stalled.',
    collectPerAccount((row) => row.lost_leases),
  ],
  polls_total: ['Finished polls of Telegram.', collectUnlabelled(({ intake }) => intake.totals.runs)],
  poll_failures_total: ['Polls that failed.', collectUnlabelled(({ intake }) => intake.totals.failed_runs)],
  updates_total: ['Updates received by poll or webhook.', collectUnlabelled(({ intake }) => intake.totals.updates)],
  last_poll_timestamp_seconds: [
    'Time of the last successful poll or webhook delivery.',
    collectUnlabelled(({ intake }) => toUnixSeconds(intake.last_poll_at)),
  ],
  inbox_updates: [
    'Updates that are waiting for ingestion, or parked because ingestion failed.',
    ({ inbox }) => Object.entries(inbox).map(([state, count]) => [{ state }, count]),
  ],
  intake_up: ['1 while the configured intake works.', collectUnlabelled(({ isIntakeUp }) => isIntakeUp)],
  queue_up: [
    '1 while Redis responds, or the queue runs in this process.',
    collectUnlabelled(({ isQueueUp }) => isQueueUp),
  ],
  disk_free_bytes: [
    "Free space on the data directory's disk.",
    collectUnlabelled(({ disk }) => disk && disk.free_mb * MIB),
  ],
  disk_low: ['1 while free space is under media.min_free_mb.', collectUnlabelled(({ disk }) => disk?.low ?? null)],
};
