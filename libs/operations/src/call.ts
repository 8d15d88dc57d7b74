import { assertBoundedValue, parseOrThrow, UserError } from '@tgmirror/base';
import { addAccount, removeAccount, updateAccountSecrets } from './configuration/accounts.ts';
import { listProviderSetups } from './configuration/providers.ts';
import { reloadConfiguration } from './configuration/reload.ts';
import { addRoute, listRoutes, removeRoute, updateRoute } from './configuration/routes.ts';
import type { OperationContext } from './context.ts';
import { isActionName } from './contracts/actions.ts';
import {
  type OperationName,
  type OperationResult,
  type Operations,
  operations,
  type ParsedInput,
} from './contracts/index.ts';
import { checkDeletions, confirmDeletions, dismissDeletions, listPossibleDeletionRows } from './deletions.ts';
import { runDoctor } from './doctor.ts';
import { listAccountRows, pauseAccount, resumeAccount } from './mirroring/accounts.ts';
import { callAction, runActions } from './mirroring/actions.ts';
import { backfillHistory } from './mirroring/backfill.ts';
import { releaseHeldPosts, replacePost, retractPost, retryPost } from './mirroring/commands.ts';
import { dismissPost } from './mirroring/dismiss.ts';
import { getAccountToken, loginAccount } from './mirroring/login.ts';
import { previewPosts } from './mirroring/preview.ts';
import { listPublications, showMessageWithPublications, showPublications } from './mirroring/publications.ts';
import { resolveHeldPost } from './mirroring/resolve.ts';
import { suggestRules } from './mirroring/suggest-rules.ts';
import { answerCallbackQuery } from './outbound/callback-query.ts';
import { deleteMessage } from './outbound/delete.ts';
import { editMessage } from './outbound/edit.ts';
import { copyMessage, forwardMessage } from './outbound/forward-and-copy.ts';
import { logOutBot } from './outbound/logout.ts';
import { pinMessage } from './outbound/pin.ts';
import { setReaction } from './outbound/reaction.ts';
import { replyToMessage, sendMessage } from './outbound/send.ts';
import { pollOnce, resumeIntake, runDueSchedules } from './polling/manual-poll.ts';
import {
  addSchedule,
  disableSchedule,
  enableSchedule,
  listRuns,
  listSchedules,
  removeSchedule,
} from './polling/schedules.ts';
import { listChats } from './projection/chats.ts';
import { importExport } from './projection/import.ts';
import { ingestUpdates } from './projection/ingest.ts';
import { queryMessages } from './projection/messages.ts';
import { listUpdates, retryUpdates } from './projection/updates.ts';
import { forgetPeer } from './retention/forget.ts';
import { pruneStore } from './retention/prune.ts';
import { getFleetStatus } from './status.ts';

type Handlers = {
  [Name in keyof Operations]: (
    context: OperationContext,
    input: ParsedInput<Name>,
  ) => OperationResult<Name> | Promise<OperationResult<Name>>;
};

const handlers: Handlers = {
  status: getFleetStatus,
  doctor: runDoctor,
  'chats.list': listChats,
  'messages.list': queryMessages,
  'messages.search': queryMessages,
  'messages.show': showMessageWithPublications,
  'updates.list': listUpdates,
  'updates.retry': retryUpdates,
  ingest: ingestUpdates,
  import: importExport,
  send: sendMessage,
  reply: replyToMessage,
  edit: editMessage,
  delete: deleteMessage,
  react: setReaction,
  forward: forwardMessage,
  copy: copyMessage,
  pin: pinMessage,
  answer: answerCallbackQuery,
  'bot.logout': logOutBot,
  poll: pollOnce,
  'schedules.add': addSchedule,
  'schedules.list': listSchedules,
  'schedules.enable': enableSchedule,
  'schedules.disable': disableSchedule,
  'schedules.remove': removeSchedule,
  'schedules.runs': listRuns,
  'schedules.run-due': runDueSchedules,
  'intake.resume': resumeIntake,
  'publications.list': listPublications,
  'publications.show': showPublications,
  'publications.retry': retryPost,
  'publications.resolve': resolveHeldPost,
  'publications.replace': replacePost,
  'publications.dismiss': dismissPost,
  'publications.retract': retractPost,
  'publications.release': releaseHeldPosts,
  'deletions.list': listPossibleDeletionRows,
  'deletions.confirm': confirmDeletions,
  'deletions.dismiss': dismissDeletions,
  'deletions.check': checkDeletions,
  'accounts.list': listAccountRows,
  'accounts.login': loginAccount,
  'accounts.token': getAccountToken,
  'accounts.pause': pauseAccount,
  'accounts.resume': resumeAccount,
  'accounts.providers': listProviderSetups,
  'accounts.add': addAccount,
  'accounts.update': updateAccountSecrets,
  'accounts.remove': removeAccount,
  'routes.list': listRoutes,
  'routes.add': addRoute,
  'routes.update': updateRoute,
  'routes.remove': removeRoute,
  reload: reloadConfiguration,
  preview: previewPosts,
  'rules.suggest': suggestRules,
  backfill: backfillHistory,
  prune: (context) => pruneStore(context),
  forget: forgetPeer,
  actions: runActions,
};

/** Validates `input` against the contract of the operation or action `name`, then runs its handler. */
export function callOperation<Name extends OperationName>(
  context: OperationContext,
  name: Name,
  input: unknown,
): Promise<OperationResult<Name>> {
  return dispatchCall(context, name, input) as Promise<OperationResult<Name>>;
}

async function dispatchCall(context: OperationContext, name: OperationName, input: unknown): Promise<unknown> {
  // These take any number of updates, each of which has its own limits.
  if (name !== 'ingest' && name !== 'preview') assertBoundedValue(input, { fileKey: 'base64' });
  if (isActionName(context.config.providers, name)) return callAction(context, name, input);
  if (!Object.hasOwn(handlers, name)) {
    throw new UserError('not_found', `There is no operation or action named "${name}".`);
  }
  return handlers[name](context, parseOrThrow(operations[name].input, input) as never);
}
