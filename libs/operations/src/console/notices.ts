import { MINUTE } from '@tgmirror/base';
import type { ProviderRegistry } from '@tgmirror/config';
import type { FleetStatus } from '../contracts/status.ts';
import type { Notice } from './schemas.ts';

export function listNotices(status: FleetStatus, now: number, providers: ProviderRegistry): Notice[] {
  const { intake, inbox, disk } = status;
  const notices: (Notice | false | null)[] = [
    ...listMissingWorkerNotices(status, now, providers),
    intake.problem !== null && {
      title: 'New posts are not coming in',
      text: intake.problem,
      ...(intake.paused === 'conflict' && { remedy: 'resume-intake' }),
    },
    status.configuration.message !== null && {
      title: 'The configuration is not applied',
      text: status.configuration.message,
      remedy: 'reload',
    },
    status.store.problem !== null && { title: 'Mirroring has stopped', text: status.store.problem },
    status.queue.problem !== null && { title: 'Jobs are delayed', text: status.queue.problem },
    ...status.removed_from.map(({ message }) => ({ title: 'A channel is inaccessible', text: message })),
    ...status.unresolved_routes.map(({ from, message }) => ({ title: `${from} is not resolved`, text: message })),
    ...status.removed_accounts.map(({ account, message }) => ({ title: `${account} was removed`, text: message })),
    ...status.accounts.map(
      ({ account, notice }) => notice !== null && { title: `${account} needs a configuration change`, text: notice },
    ),
    intake.gap && { title: 'Posts may have been missed', text: intake.gap.message },
    disk?.low === true && {
      title: 'The disk is nearly full',
      text: `${disk.free_mb} MB are free, so no more media is stored. Free disk space before the database cannot be written.`,
    },
    inbox.parked > 0 && {
      title: inbox.parked === 1 ? 'An update is parked' : `${inbox.parked} updates are parked`,
      text: 'A parked update could not be read, and is not mirrored. `tgmirror updates list --parked` shows the error.',
      remedy: 'retry-updates',
    },
  ];
  return notices.filter((notice) => notice !== false && notice !== null);
}

function listMissingWorkerNotices(
  { processes, accounts }: FleetStatus,
  now: number,
  providers: ProviderRegistry,
): Notice[] {
  const roles = processes.flatMap((process) => process.roles);
  const start = 'Start `tgmirror run` or `tgmirror worker`';
  if (!roles.includes('ingest')) {
    return [{ title: 'No worker is running', text: `New posts are not mirrored until one is running. ${start}.` }];
  }
  // A worker on another host records no heartbeat, so only a backlog reveals that none is running.
  const stalled = accounts.filter(
    ({ provider, state, oldest_waiting_at: since }) =>
      state === 'active' && since && now - Date.parse(since) > MINUTE && !roles.includes(`mirror-${provider}`),
  );
  return [...new Set(stalled.map(({ provider }) => provider))].map((provider) => ({
    title: `No worker seems to serve ${providers.getAppearance(provider).label}`,
    text: `Its posts are waiting. ${start} with the role \`mirror-${provider}\`.`,
  }));
}
