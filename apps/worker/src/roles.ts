import { UserError } from '@tgmirror/base';
import type { ProviderName, ProviderRegistry } from '@tgmirror/config';
import { getMirrorQueueName, getQueueProvider, listQueueNames, type QueueName } from '@tgmirror/queue';
import { PROVIDERS } from '@tgmirror/runtime';

/** The name of a queue that a worker consumes. */
export type Role = QueueName;

/** Those of the built-in providers. */
export const MIRROR_ROLES: readonly Role[] = PROVIDERS.names.map(getMirrorQueueName);

/** Parses a comma-separated list of roles, in which `mirror` expands to every mirror queue. Default: all roles. */
export function parseRoles(text: string | undefined, providers: ProviderRegistry): Role[] {
  const knownRoles = listQueueNames(providers.names);
  if (text === undefined) return knownRoles;
  const names = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const roles = names.flatMap((name) =>
    name === 'mirror' ? providers.names.map(getMirrorQueueName) : knownRoles.filter((role) => role === name),
  );
  const unknownName = names.find((name) => name !== 'mirror' && !roles.some((role) => role === name));
  if (roles.length > 0 && !unknownName) return [...new Set(roles)];
  throw new UserError(
    'invalid',
    `"${unknownName ?? text}" is not a role. Expected one of: mirror, ${knownRoles.join(', ')}.`,
  );
}

export const listRoleProviders = (roles: readonly Role[]): ProviderName[] =>
  roles.flatMap((role) => getQueueProvider(role) ?? []);
