import { describeBotRemoval } from '@tgmirror/alerts';
import { getDiskUsage } from '@tgmirror/diagnostics';
import { listReceiverStatuses } from '@tgmirror/events';
import { getIntakeState } from '@tgmirror/polling';
import { getConfigurationStatus } from './configuration/status.ts';
import type { OperationContext } from './context.ts';
import type { FleetStatus } from './contracts/status.ts';
import { getDeletionStatus } from './deletions.ts';
import { listRunningProcesses } from './heartbeat.ts';
import { listMemberships } from './memberships.ts';
import { listAccountRows } from './mirroring/accounts.ts';
import { listRemovedAccounts } from './mirroring/removed-accounts.ts';
import { listUnresolvedRoutes } from './mirroring/route-usernames.ts';
import { getQueueStatus } from './queue-status.ts';
import { getStorageStatus } from './retention/storage-status.ts';
import { findStoreProblem } from './store-status.ts';

export function getFleetStatus(context: OperationContext): FleetStatus {
  return {
    processes: listRunningProcesses(context),
    configuration: getConfigurationStatus(context),
    intake: getIntakeState(context),
    removed_from: listMemberships(context)
      .filter(({ isMember }) => !isMember)
      .map(({ chatId, name }) => ({
        chat_id: chatId,
        message: describeBotRemoval(name),
      })),
    unresolved_routes: listUnresolvedRoutes(context),
    removed_accounts: listRemovedAccounts(context),
    queue: getQueueStatus(context),
    store: { problem: findStoreProblem(context) },
    deletions: getDeletionStatus(context),
    inbox: context.store.telegram.inbox.getCounts(),
    disk: getDiskUsage(context),
    events: listReceiverStatuses(context),
    storage: getStorageStatus(context),
    accounts: listAccountRows(context),
  };
}
