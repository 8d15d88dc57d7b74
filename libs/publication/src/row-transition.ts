import {
  type Attempt,
  hasStarted,
  type PublicationFields,
  type RemoteState,
  type StoredPublication,
} from './publication.ts';
import { completeRetraction } from './retraction.ts';
import { type Cause, createWaitingUpdate } from './status.ts';

/** A change to a stored publication. An omitted property keeps its value. */
export interface RowUpdate {
  kind: 'update';
  fields: Partial<PublicationFields>;
  remoteState?: RemoteState;
  attempt?: Attempt | null;
}

/** The result of a transition that runs inside a store transaction: planning, a command, or a store event. */
export type RowTransition = RowUpdate | { kind: 'unchanged' };

export const UNCHANGED: RowTransition = { kind: 'unchanged' };

export const updateFields = (fields: Partial<PublicationFields>): RowUpdate => ({ kind: 'update', fields });

/** Outside the chat's order, and exempt from `max_age_seconds`. */
const UPKEEP = { track: 'upkeep', waitingSince: null } as const;

/** Makes the publication due at `now`. One that is already waiting keeps its position in the chat's order. */
export function createRequeueFields(
  { status }: PublicationFields,
  cause: Cause<'waiting'>,
  now: number,
  reason: string,
): Partial<PublicationFields> {
  const statusUpdate = createWaitingUpdate(cause, now, reason);
  return status === 'waiting' ? statusUpdate : { ...statusUpdate, ...UPKEEP };
}

/** Sets the `retract` intent, which is permanent. A publication that has not started is retracted immediately. */
export function createRetractionFields(
  publication: StoredPublication,
  now: number,
  reason: string,
): Partial<PublicationFields> {
  const statusUpdate = hasStarted(publication)
    ? createWaitingUpdate('retracting', now, `The post is being retracted. ${reason}`)
    : completeRetraction({ ...publication, retraction: reason });
  return { ...statusUpdate, intent: 'retract', retraction: reason, ...UPKEEP };
}
