import { SECOND } from '@tgmirror/base';
import type { OperationContext } from './context.ts';
import type { ProcessInfo } from './contracts/status.ts';

const LEASE_PREFIX = 'process:';
export const HEARTBEAT_TTL_MS = 15 * SECOND;

/** The interval at which a long-running process calls `recordHeartbeat`. */
export const HEARTBEAT_INTERVAL_MS = HEARTBEAT_TTL_MS / 3;

/** Lists this process in `status` for `HEARTBEAT_TTL_MS`. An empty `roles` removes it. */
export function recordHeartbeat({ store, owner }: OperationContext, roles: readonly string[]): Promise<void> {
  return store.write(({ leases }) => {
    leases.deleteWithExpired(LEASE_PREFIX, LEASE_PREFIX + owner);
    if (roles.length > 0) leases.claim(LEASE_PREFIX + owner, roles.join(), HEARTBEAT_TTL_MS);
  });
}

export function listRunningProcesses({ store }: OperationContext): ProcessInfo[] {
  return store.leases
    .listHolders(LEASE_PREFIX)
    .map(({ name, owner }) => ({ name: name.slice(LEASE_PREFIX.length), roles: owner?.split(',') ?? [] }));
}
