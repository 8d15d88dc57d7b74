import type { AlertDeps } from '@tgmirror/alerts';
import { listPossibleDeletions, listProbeProblems } from '@tgmirror/deletions';
import { getDiskUsage } from '@tgmirror/diagnostics';
import { listReceiverStatuses } from '@tgmirror/events';
import { getIntakeState } from '@tgmirror/polling';
import type { OperationContext } from './context.ts';
import { confirmDeletions, createDeletionDeps, dismissDeletions } from './deletions.ts';
import { listMemberships } from './memberships.ts';
import { sendFollowingMigration } from './migrated-chats.ts';
import { findAccountNotice } from './mirroring/account-notice.ts';
import { listAccountRows } from './mirroring/accounts.ts';
import { replacePost, retractPost, retryPost } from './mirroring/commands.ts';
import { getMirroredMessage } from './mirroring/lookup.ts';
import { showPublications } from './mirroring/publications.ts';
import { describeAccountSuspension } from './mirroring/views.ts';
import { describeMirrorQueuePause, getQueueStatus } from './queue-status.ts';
import { getStorageStatus } from './retention/storage-status.ts';

/** Supplies libs/alerts with the queries and commands that are defined above it. */
export function createAlertDeps(context: OperationContext): AlertDeps {
  const deletionDeps = createDeletionDeps(context);
  return {
    ...context,
    getIntakeState: () => getIntakeState(context),
    getQueueStatus: () => getQueueStatus(context),
    getDiskUsage: () => getDiskUsage(context),
    listEventReceivers: () => listReceiverStatuses(context),
    isUnroutedQuotaSpent: () => getStorageStatus(context).dropping,
    listMemberships: () => listMemberships(context),
    listAccounts: () => listAccountRows(context),
    describeAccountBlock: (account) =>
      describeAccountSuspension(context, account) ?? describeMirrorQueuePause(context, account.provider),
    findAccountNotice: (name, account) => findAccountNotice(context, name, account),
    getStoredMessage: (ref) => getMirroredMessage(context, ref),
    retractPost: (ref) => retractPost(context, { ref }),
    retryPost: (ref) => retryPost(context, { ref }),
    replacePost: (ref) => replacePost(context, { ref }),
    listPublications: (ref) => showPublications(context, { ref }),
    listPossibleDeletions: () => listPossibleDeletions(deletionDeps),
    confirmDeletions: (selector) => confirmDeletions(context, selector),
    dismissDeletions: (selector) => dismissDeletions(context, selector),
    listProbeProblems: () => listProbeProblems(deletionDeps),
    sendFollowingMigration: (chatId, send) => sendFollowingMigration(context, chatId, send),
  };
}
