import type { AccountRow, FleetStatus } from '@tgmirror/operations';
import type { IntakeState } from '@tgmirror/polling';
import { formatDollars, formatTimeAgo, joinPhrases } from '../terminal/format.ts';
import { formatFields, formatTable, joinBlocks } from '../terminal/layout.ts';

const ATTENTION_STATUSES = ['held', 'failed', 'outdated'] as const;

export function formatStatus({
  processes,
  configuration,
  intake,
  removed_from,
  unresolved_routes,
  removed_accounts,
  queue,
  store,
  deletions,
  inbox,
  disk,
  storage,
  events,
  accounts,
}: FleetStatus): string {
  const running = processes.map(({ name, roles }) => {
    const [host, pid] = name.split('/');
    return `process ${pid} on ${host}: ${roles.join(', ')}`;
  });
  const overview = formatFields({
    Running: running.length > 0 ? running : 'no. Start it with `tgmirror run`',
    Configuration: configuration.message,
    Intake: formatIntakeState(intake),
    Queue: queue.problem,
    Database: store.problem,
    Channels: removed_from.map(({ message }) => message),
    Routes: unresolved_routes.map(({ message }) => message),
    Removed: removed_accounts.map(({ message }) => message),
    Deletions: [
      ...(deletions.possible > 0 ? [`${deletions.possible} possible: see \`tgmirror deletions list\``] : []),
      ...deletions.problems.map(({ message }) => message),
    ],
    Gap: intake.gap?.message,
    Inbox: joinPhrases(
      inbox.waiting && `${inbox.waiting} waiting`,
      inbox.parked && `${inbox.parked} parked: see \`tgmirror updates list --parked\``,
    ),
    Disk: disk && joinPhrases(`${disk.free_mb} MB free`, disk.low && 'too low to store media'),
    Events: events.map(formatReceiverStatus),
    Stored: disk && formatStorage(storage),
  });
  const hints = ATTENTION_STATUSES.filter((status) =>
    accounts.some(({ publications }) => publications[status] > 0),
  ).map((status) => `List ${status} publications: tgmirror publications list --status ${status}`);
  return joinBlocks(overview, formatAccountTable(accounts), hints.join('\n'));
}

function formatReceiverStatus({ receiver, pending, error, dropped }: FleetStatus['events'][number]): string {
  return `${receiver}: ${joinPhrases(`${pending} pending`, error && `last error: ${error}`, dropped && `${dropped} dropped`)}`;
}

function formatStorage(storage: FleetStatus['storage']): string {
  return joinPhrases(
    `database ${storage.database_mb} MB`,
    `media ${storage.media_mb} MB`,
    storage.unrouted_mb && `unrouted chats ${storage.unrouted_mb} of ${storage.unrouted_quota_mb} MB`,
    storage.dropping && `their quota is spent: ${storage.dropped_updates} updates were not stored`,
  );
}

export function formatIntakeState({ mode, problem, polling, last_poll_at }: IntakeState): string {
  if (problem) return `${mode}: ${problem}`;
  if (mode === 'external') return 'external: another program delivers the updates';
  return joinPhrases(mode, polling && 'polling now', `last Telegram response: ${formatTimeAgo(last_poll_at)}`);
}

export function formatAccountTable(rows: AccountRow[]): string {
  const overview = formatTable(
    rows,
    {
      account: (row) => row.account,
      network: (row) => row.provider,
      state: (row) => row.state.replace('_', '-'),
      published: (row) => row.publications.published,
      waiting: (row) => row.publications.waiting,
      held: (row) => row.publications.held || null,
      failed: (row) => row.publications.failed || null,
      outdated: (row) => row.publications.outdated || null,
      'oldest due': (row) => row.oldest_waiting_at && formatTimeAgo(row.oldest_waiting_at),
      'last post': (row) => formatTimeAgo(row.last_post_at),
      'spent today': (row) =>
        row.daily_budget === null
          ? null
          : `${formatDollars(row.spent_today ?? 0)} of ${formatDollars(row.daily_budget)}`,
    },
    { empty: 'No accounts are configured. `tgmirror init` adds them.' },
  );
  const notices = rows.flatMap(({ account, reason, notice }) =>
    [reason, notice].flatMap((text) => (text ? `${account}: ${text}` : [])),
  );
  return joinBlocks(overview, notices.join('\n'));
}
