import { applyLinks, type LinkInput, planLinks } from './link.ts';
import { EMPTY_REMOTE_STATE, hasStarted, type StoredPublication } from './publication.ts';
import {
  createRequeueFields,
  createRetractionFields,
  type RowTransition,
  type RowUpdate,
  UNCHANGED,
  updateFields,
} from './row-transition.ts';
import { createStatusUpdate } from './status.ts';
import { keepUnconfirmedCreate } from './unconfirmed-create.ts';

/** An operator's command on one publication. */
export type Command =
  /** The `publications` commands of the same names. `discard` is `release --drop`. */
  | { name: 'retry' | 'replace' | 'retract' | 'release' | 'discard' }
  /** `publications resolve` with `--resend` or `--drop`. */
  | { name: 'resend' | 'drop' }
  /** `publications resolve --url`. */
  | ({ name: 'link' } & LinkInput)
  /** `accounts resume --skip`. */
  | { name: 'skip' };

export type CommandName = Command['name'];

const isHeld = ({ status }: StoredPublication): boolean => status === 'held';
const isAwaitingCorrection = ({ cause, remoteState }: StoredPublication): boolean =>
  cause === 'edited' && remoteState?.pendingEdit !== undefined;
const isHeldForMaxAge = ({ status, cause }: StoredPublication): boolean => status === 'held' && cause === 'max-age';

/** Whether it is published without a file that could not be downloaded or uploaded. */
export const isMissingMedia = ({ status, remoteState }: StoredPublication): boolean =>
  status === 'published' && remoteState?.unavailable !== undefined;

/** Whether readers see an imperfect copy, which the operator may accept as it is. */
export const isDismissible = (publication: StoredPublication): boolean =>
  publication.status === 'outdated' || isMissingMedia(publication);

const isHeldByRestore = ({ cause }: Pick<StoredPublication, 'cause'>): boolean =>
  cause === 'restored' || cause === 'restore-gap';

/** A retry could duplicate such a post, so it accepts only `publications resolve`. */
const hasUnknownOutcome = ({ cause }: StoredPublication): boolean => cause === 'unknown' || isHeldByRestore({ cause });

const PRECONDITIONS: Record<CommandName, (publication: StoredPublication) => boolean> = {
  retry: (publication) =>
    publication.status === 'failed' ||
    (isHeld(publication) && !hasUnknownOutcome(publication) && publication.cause !== 'possibly-deleted') ||
    isMissingMedia(publication),
  replace: (publication) =>
    (publication.status === 'outdated' || publication.status === 'failed' || isAwaitingCorrection(publication)) &&
    publication.intent !== 'retract' &&
    hasStarted(publication),
  retract: ({ status }) => status !== 'retracted',
  release: isHeldForMaxAge,
  discard: isHeldForMaxAge,
  resend: isHeld,
  drop: isHeld,
  link: isHeld,
  skip: (publication) => publication.status === 'waiting' && !hasStarted(publication),
};

export const COMMAND_NAMES = Object.keys(PRECONDITIONS) as CommandName[];

export function isCommandAvailable(publication: StoredPublication, name: CommandName): boolean {
  return PRECONDITIONS[name](publication);
}

/** Returns the commands for which `applyCommand` changes `publication`. */
export function getAvailableCommands(publication: StoredPublication): CommandName[] {
  return COMMAND_NAMES.filter((name) => isCommandAvailable(publication, name));
}

/** Returns the available commands that resolve the publication's cause, in the order to offer them. */
export function getRecommendedCommands(publication: StoredPublication): CommandName[] {
  const available = getAvailableCommands(publication);
  return listCandidateCommands(publication).filter((name) => available.includes(name));
}

function listCandidateCommands(publication: StoredPublication): CommandName[] {
  if (isHeld(publication)) {
    return hasUnknownOutcome(publication) ? ['link', 'resend', 'drop'] : ['retry', 'drop', 'release'];
  }
  const isAbandonable = publication.status === 'failed' && isRetractable(publication);
  return isAbandonable ? ['retry', 'replace', 'retract'] : ['retry', 'replace'];
}

/** Whether `retract` would delete or cancel something that no earlier command or filter has. */
export function isRetractable({ status, intent }: Pick<StoredPublication, 'status' | 'intent'>): boolean {
  return status !== 'skipped' && intent !== 'retract';
}

/** Returns `unchanged` if `command` is not available for `publication`. */
export function applyCommand(publication: StoredPublication, command: Command, now: number): RowTransition {
  if (!isCommandAvailable(publication, command.name)) return UNCHANGED;
  const update = createCommandUpdate(publication, command, now);
  // These commands state which copies exist. Outside a retraction, `drop` only declines to publish.
  const { name } = command;
  const confirmsCopies = name === 'link' || name === 'resend' || (name === 'drop' && publication.intent === 'retract');
  if (update.kind === 'unchanged' || !confirmsCopies || !isHeldByRestore(publication)) return update;
  return { ...update, fields: { ...update.fields, mayHaveUnrecordedCopy: false } };
}

function createCommandUpdate(publication: StoredPublication, command: Command, now: number): RowTransition {
  const { remoteState, attempt } = publication;
  switch (command.name) {
    case 'retry':
      return {
        ...createRequeueUpdate(publication, now, 'The operator requested a retry.'),
        remoteState: remoteState ? { ...remoteState, unavailable: undefined } : undefined,
      };
    case 'replace': {
      const fields = createRequeueFields(publication, 'replacing', now, 'The post is being replaced.');
      return updateFields({ ...fields, intent: 'replace' });
    }
    case 'retract':
      return updateFields(createRetractionFields(publication, now, 'The operator retracted the post.'));
    case 'release': {
      const { fields } = createRequeueUpdate(publication, now, 'The operator released the post.');
      return updateFields({ ...fields, track: 'live', waitingSince: now });
    }
    case 'discard':
      return createSkipUpdate('The operator dropped the post as stale.');
    case 'skip':
      return createSkipUpdate('The operator skipped the post when resuming the account.');
    case 'resend':
      // The attempt stays open, so the publisher reads back once more before it sends, and again after a rejection.
      return {
        ...createRequeueUpdate(publication, now, 'The operator requested a resend.'),
        attempt: attempt ? { ...attempt, approved: true } : undefined,
      };
    case 'drop':
      return { ...dropRemainingWrites(publication, now), attempt: null };
    case 'link':
      return linkRemotePosts(publication, command, now);
  }
}

function dropRemainingWrites(publication: StoredPublication, now: number): RowUpdate {
  if (publication.intent === 'retract') return resumeRetraction(publication, now);
  const { attempt } = publication;
  const previous = publication.remoteState ?? EMPTY_REMOTE_STATE;
  // The post can still appear, so a later retraction reads the account back once more.
  const remoteState = attempt ? keepUnconfirmedCreate(previous, { ...attempt, approved: true }) : undefined;
  const update =
    previous.parts.length > 0
      ? updateFields(createStatusUpdate('outdated', 'abandoned', 'The operator dropped the rest of this version.'))
      : createSkipUpdate('The operator dropped the post.');
  return { ...update, remoteState };
}

/** Returns `unchanged` if `planLinks` rejects `input`. */
function linkRemotePosts(publication: StoredPublication, input: LinkInput, now: number): RowTransition {
  const plan = planLinks(publication, input);
  if (plan.kind === 'invalid') return UNCHANGED;
  const update =
    publication.intent === 'retract'
      ? resumeRetraction(publication, now)
      : createRequeueUpdate(publication, now, 'The operator linked the remote post.');
  return { ...update, attempt: null, remoteState: applyLinks(publication, plan.links, input.capabilities, now) };
}

function createRequeueUpdate(publication: StoredPublication, now: number, reason: string): RowUpdate {
  return updateFields(createRequeueFields(publication, 'requeued', now, reason));
}

function resumeRetraction(publication: StoredPublication, now: number): RowUpdate {
  return updateFields(createRequeueFields(publication, 'retracting', now, 'The post is being retracted.'));
}

const createSkipUpdate = (reason: string): RowUpdate => updateFields(createStatusUpdate('skipped', 'operator', reason));
