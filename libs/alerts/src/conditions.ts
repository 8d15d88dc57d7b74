import { MINUTE, SECOND } from '@tgmirror/base';
import type { Account } from '@tgmirror/store';
import type { AlertDeps } from './deps.ts';
import { BOT_REMOVED_ADVICE, formatAccountLabel } from './format.ts';
import { type AlertKey, createRecovery, NO_ALERT, type Observation, recordObservation } from './pending-alerts.ts';

/** Hysteresis: a problem ends well inside its threshold, so a value that fluctuates around it causes one alert. */
const BACKLOG_RECOVERY_RATIO = 0.2;
const DISK_RECOVERY_RATIO = 1.2;

/** What a condition needs to know in order to omit the subjects whose state cannot have changed. */
interface CheckScope {
  /** The subjects for which a problem is stored. */
  problemSubjects: ReadonlySet<string>;
  /** Whether to look for the problems that are not urgent, too. */
  isFullCheck: boolean;
}

/** Observes the subjects of one kind. An omitted subject keeps its state. */
type Condition = (deps: AlertDeps, scope: CheckScope) => [subject: string, Observation][];

const getBacklogThresholdMs = ({ config }: AlertDeps): number => config.alerts.behind_seconds * SECOND;

const observeAccounts: Condition = (deps, { problemSubjects }) => {
  const { accounts, activeAccounts } = deps.store.social;
  const activeNames = [...activeAccounts.listPausedNames(), ...activeAccounts.listPendingNames(deps.clock.now())];
  return [...problemSubjects.union(new Set(activeNames))].flatMap((name) => {
    const stored = Object.hasOwn(deps.config.accounts, name) && accounts.findByName(name);
    return stored ? [[name, evaluateAccount(deps, name, stored, problemSubjects.has(name))]] : [];
  });
};

function evaluateAccount(deps: AlertDeps, name: string, account: Account, hadProblem: boolean): Observation {
  const definition = deps.config.providers.get(account.provider);
  const network = definition.label;
  if (account.pausedBy) {
    const alternative = account.pausedBy === 'network' ? 'restart tgmirror with corrected credentials, or ' : '';
    const detail = `${account.pauseReason}\nIts posts wait until you ${alternative}run: tgmirror accounts resume ${name}`;
    return {
      state: `paused-by-${account.pausedBy}`,
      code: `account-paused:${name}`,
      headline: `${formatAccountLabel(name, definition)} is paused`,
      detail,
    };
  }
  const oldest = findOldestWaiting(deps, account.id);
  const waitedMs = oldest ? deps.clock.now() - oldest.since : 0;
  const limitMs = getBacklogThresholdMs(deps) * (hadProblem ? BACKLOG_RECOVERY_RATIO : 1);
  if (waitedMs < limitMs)
    return createRecovery(`account-recovered:${account.provider}`, `Publishing again on ${network}`, name);
  const reason =
    deps.describeAccountBlock(account) ?? oldest?.reason ?? 'Check that a worker serves this account: tgmirror status';
  const detail = `${name}: a post has waited ${Math.max(Math.round(waitedMs / MINUTE), 1)} min. ${reason}`;
  return { state: 'behind', code: `account-behind:${account.provider}`, headline: `Far behind on ${network}`, detail };
}

/** The oldest item at the head of any chat's queue of new posts, edits and retractions. Backfill is excluded. */
function findOldestWaiting(
  { store }: AlertDeps,
  accountId: number,
): { since: number; reason: string | null } | undefined {
  const { waitingPublications } = store.social;
  return [...waitingPublications.listHeads(accountId, 'live'), ...waitingPublications.listHeads(accountId, 'upkeep')]
    .map((head) => ({ ...head, since: (head.cause === 'paced' ? null : head.waitingSince) ?? head.dueAt }))
    .sort((a, b) => a.since - b.since)[0];
}

const observeNotices: Condition = (deps, { problemSubjects, isFullCheck }) =>
  (isFullCheck ? Object.keys(deps.config.accounts) : [...problemSubjects]).flatMap((name) => {
    const account = Object.hasOwn(deps.config.accounts, name) && deps.config.accounts[name];
    if (!account) return [];
    const detail = deps.findAccountNotice(name, account);
    const headline = `${formatAccountLabel(name, deps.config.providers.get(account.provider))} needs a configuration change`;
    return [[name, detail ? { state: 'pending', code: `account-notice:${name}`, headline, detail } : NO_ALERT]];
  });

const observeIntake: Condition = (deps) => {
  const { problem, paused, gap } = deps.getIntakeState();
  // A pause requires the operator, whereas failed polls usually recover automatically.
  const minDurationMs = paused ? 0 : getBacklogThresholdMs(deps);
  const polling: Observation = problem
    ? {
        state: paused ?? 'failing',
        code: 'polling-failed',
        headline: 'New posts are not coming in',
        detail: problem,
        minDurationMs,
      }
    : createRecovery('polling-recovered', 'New posts are coming in again');
  const missed = gap
    ? { state: gap.from, code: 'polling-gap', headline: 'Posts may have been missed', detail: gap.message }
    : NO_ALERT;
  return [
    ['polling', polling],
    ['gap', missed],
  ];
};

const observeQueue: Condition = (deps) => {
  const { available, paused, problem } = deps.getQueueStatus();
  if (problem === null) return [['', createRecovery('queue-recovered', 'The job queue works again')]];
  // Shorter than the backlog threshold, so that the cause is reported before its effects, but longer than a restart.
  const minDurationMs = Math.min(getBacklogThresholdMs(deps), MINUTE);
  const cause = available
    ? { state: `paused:${paused}`, code: 'queue-paused', headline: 'A queue is paused' }
    : { state: 'unavailable', code: 'queue-unavailable', headline: 'Redis is unavailable' };
  return [['', { ...cause, detail: problem, minDurationMs }]];
};

const observeMemberships: Condition = (deps) =>
  deps.listMemberships().map(({ chatId, name, isMember }) => [
    String(chatId),
    isMember
      ? createRecovery(`bot-added:${chatId}`, `The bot is back in ${name}`)
      : {
          state: 'removed',
          code: `bot-removed:${chatId}`,
          headline: `The bot was removed from ${name}`,
          detail: BOT_REMOVED_ADVICE,
        },
  ]);

/** A removal of the bot and an outage of Telegram have their own alerts. */
const observeProbe: Condition = (deps) => {
  const removedChatIds = deps.listMemberships().flatMap(({ chatId, isMember }) => (isMember ? [] : chatId));
  const observations = new Map(deps.store.alerts.listByKind('probe').map(({ subject }) => [subject, NO_ALERT]));
  for (const { chatId, code, message, fix } of deps.listProbeProblems()) {
    if (chatId === null || removedChatIds.includes(chatId)) continue;
    observations.set(String(chatId), {
      state: code,
      code: 'probe-failed',
      headline: 'Deletions are not detected',
      detail: `${message} ${fix}`,
      minDurationMs: getBacklogThresholdMs(deps),
    });
  }
  return [...observations];
};

const observeInbox: Condition = (deps) => {
  const { waiting, parked } = deps.store.telegram.inbox.getCounts();
  const backlog: Observation = {
    state: 'waiting',
    code: 'inbox-backlog',
    headline: 'New posts are piling up',
    detail:
      'Updates have arrived, but are not being ingested. Check that a worker has the ingest role: tgmirror status',
    minDurationMs: getBacklogThresholdMs(deps),
  };
  const unreadable: Observation = {
    state: 'parked',
    code: 'update-parked',
    headline: 'An update from Telegram could not be read',
    detail: 'The update is parked, and not mirrored. To see why, run: tgmirror updates list --parked',
  };
  return [
    ['waiting', waiting > 0 ? backlog : createRecovery('inbox-recovered', 'New posts are being read again')],
    ['parked', parked > 0 ? unreadable : NO_ALERT],
  ];
};

const observeDisk: Condition = (deps, { problemSubjects }) => {
  const freeMb = deps.getDiskUsage()?.free_mb ?? Infinity;
  if (freeMb >= deps.config.media.min_free_mb * (problemSubjects.has('') ? DISK_RECOVERY_RATIO : 1)) {
    return [['', createRecovery('disk-recovered', 'The disk has enough free space again')]];
  }
  const detail = `${freeMb} MB are free, so no more media is stored. Free disk space before the database cannot be written.`;
  return [['', { state: 'low', code: 'disk-low', headline: 'The disk is nearly full', detail }]];
};

const observeUnroutedQuota: Condition = ({ isUnroutedQuotaSpent }) => {
  const detail =
    'Routed chats are not affected. Raise media.unrouted_quota_mb, set retention, or run: tgmirror forget --chat CHAT';
  const headline = 'Chats that no route names are no longer recorded';
  return [['', isUnroutedQuotaSpent() ? { state: 'spent', code: 'quota-spent', headline, detail } : NO_ALERT]];
};

const observeEventReceivers: Condition = (deps) =>
  deps.listEventReceivers().map(({ receiver, oldest_at: oldestAt, error }, index) => {
    const isDown = error && oldestAt && deps.clock.now() - Date.parse(oldestAt) >= getBacklogThresholdMs(deps);
    const headline = `Events are not reaching ${receiver}`;
    const detail = `${error}. They are retried for three days. Publishing is not affected.`;
    const recovery = createRecovery('events-recovered', 'Events are delivered again', receiver);
    return [`${index} ${receiver}`, isDown ? { state: 'down', code: 'events-down', headline, detail } : recovery];
  });

/** By the `kind` that their alerts are stored under. */
const CONDITIONS: Record<string, Condition> = {
  account: observeAccounts,
  notice: observeNotices,
  intake: observeIntake,
  queue: observeQueue,
  membership: observeMemberships,
  probe: observeProbe,
  inbox: observeInbox,
  disk: observeDisk,
  events: observeEventReceivers,
  quota: observeUnroutedQuota,
};

/** Evaluates the long-lived conditions, and writes only if a state has changed. */
export async function checkConditions(deps: AlertDeps, isFullCheck: boolean): Promise<void> {
  if (listChangedConditions(deps, isFullCheck).length === 0) return;
  // Evaluated again under the write lock, so that no process stores a stale observation.
  await deps.store.write((transaction) => {
    for (const { key, observation } of listChangedConditions(deps, isFullCheck))
      recordObservation(transaction, deps, key, observation);
  });
}

function listChangedConditions(deps: AlertDeps, isFullCheck: boolean): { key: AlertKey; observation: Observation }[] {
  return Object.entries(CONDITIONS).flatMap(([kind, condition]) => {
    const states = new Map(deps.store.alerts.listByKind(kind).map(({ subject, state }) => [subject, state]));
    const getState = (subject: string): string | null => states.get(subject) ?? null;
    const problemSubjects = new Set(states.keys().filter((subject) => getState(subject) !== null));
    return condition(deps, { problemSubjects, isFullCheck })
      .filter(([subject, { state }]) => state !== getState(subject))
      .map(([subject, observation]) => ({ key: { kind, subject }, observation }));
  });
}
