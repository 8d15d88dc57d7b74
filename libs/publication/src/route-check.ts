import { SECOND } from '@tgmirror/base';
import { checkExpiry } from './expiry.ts';
import { createRejectionUpdate } from './plan.ts';
import { createWaitingUpdate, type StatusUpdate } from './status.ts';
import type { TaskContext, TaskState } from './task-transition.ts';

const PENDING_ROUTE_RETRY_MS = 10 * SECOND;

/** The status with which a task ends instead of sending, if its `routeCheck` forbids that. A retraction needs no route. */
export function checkRoute({ remoteState }: TaskState, { task, now }: TaskContext): StatusUpdate | undefined {
  const { routeCheck, intent } = task;
  if (!routeCheck || intent === 'retract') return undefined;
  if (routeCheck.cause === 'route-pending') {
    return createWaitingUpdate(routeCheck.cause, now + PENDING_ROUTE_RETRY_MS, routeCheck.reason);
  }
  // Between the deletes and the creates of a replacement, only `complete` shows that the post was published.
  return createRejectionUpdate(routeCheck, remoteState.parts.length > 0 || Boolean(remoteState.complete?.parts));
}

/** The status of a post that is unrouted, filtered or stale. One whose route is pending can become stale. */
export function checkUnpublishable(state: TaskState, context: TaskContext): StatusUpdate | undefined {
  const routeUpdate = checkRoute(state, context);
  return routeUpdate?.status === 'skipped' ? routeUpdate : (checkExpiry(state, context) ?? routeUpdate);
}
