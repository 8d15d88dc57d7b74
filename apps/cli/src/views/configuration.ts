import type { AccountEditResult, OperationResult, ProviderSetup, ReloadResult } from '@tgmirror/operations';
import { formatTable, joinBlocks } from '../terminal/layout.ts';

export function formatReload({ processes, restart_keys: restartKeys }: ReloadResult): string {
  const appliedCount = processes.filter(({ error }) => error === null).length;
  return [
    processes.length === 0 && 'No process is running. The configuration applies when one starts.',
    appliedCount > 0 && `Reloaded ${appliedCount === 1 ? 'the running process' : `${appliedCount} processes`}.`,
    ...processes.map(({ name, error }) => error && `Process ${name} did not reload: ${error}`),
    restartKeys.length > 0 && `Restart tgmirror to apply ${restartKeys.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function formatRouteTable({ routes, read_only_reason: readOnlyReason }: OperationResult<'routes.list'>): string {
  const table = formatTable(
    routes,
    {
      id: ({ id }) => id,
      from: ({ from }) => from,
      to: ({ to }) => to.join(', '),
      'other keys': ({ keys: { from, to, ...others } }) => Object.keys(others).join(', '),
    },
    { empty: 'There is no route. Add one with `tgmirror routes add`.' },
  );
  return joinBlocks(table, readOnlyReason ?? '');
}

export function formatRouteEdit(verb: string, { route, reload }: OperationResult<'routes.add'>): string {
  return `${verb} the route from ${route.from} to ${route.to.join(', ')}.\n${formatReload(reload)}`;
}

export function formatAccountEdit(verb: string, { account, handle, reload }: AccountEditResult): string {
  const state = handle === null ? `. Log in with \`tgmirror accounts login ${account}\`` : ` (@${handle})`;
  return `${verb} ${account}${state}.\n${formatReload(reload)}`;
}

export function formatProviderSetups(setups: ProviderSetup[]): string {
  return formatTable(
    setups.flatMap(({ provider, fields }) => fields.map((field) => ({ provider, ...field }))),
    {
      provider: ({ provider }) => provider,
      key: ({ key }) => key,
      kind: ({ required, secret }) => [required && 'required', secret && 'secret'].filter(Boolean).join(', '),
      description: ({ description }) => description,
    },
  );
}
