import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useOperationList } from '../shell/operations.ts';
import { SLOW_REFRESH_INTERVAL_MS, useQuery } from '../shell/polling.ts';
import { setParameters, useUrl } from '../shell/router.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import { formatCount } from '../ui/format.ts';
import { Section } from '../ui/section.tsx';
import { Message } from '../ui/text.tsx';
import type { RouteEntry } from './draft.ts';
import { ReadOnlyNotice } from './read-only-notice.tsx';
import { AddRouteDialog } from './route-dialogs.tsx';
import { RouteEditor } from './route-editor.tsx';

const MAX_NAMED_ACCOUNTS = 3;

function getChatTitle({ from }: RouteEntry, { chats }: Choices): string {
  const chat = chats.find(({ id, username }) => from === String(id) || from.toLowerCase() === `@${username}`);
  return chat?.title ?? from;
}

function describeRoute(route: RouteEntry, choices: Choices): string {
  const { to } = route;
  const accounts = to.length > MAX_NAMED_ACCOUNTS ? formatCount(to.length, 'account') : to.join(', ');
  return `${getChatTitle(route, choices)} → ${accounts}`;
}

export function RulesScreen(): VNode {
  const { data: file, error } = useOperationList('routes.list');
  const { data: choices } = useQuery('choices', {}, SLOW_REFRESH_INTERVAL_MS);
  const routeId = useUrl().searchParams.get('route');
  const routes = file?.routes ?? [];
  const route = routes.find(({ id }) => id === routeId) ?? routes[0];
  const controls = choices && (
    <>
      {route && (
        <Select
          label="Route"
          value={route.id}
          options={routes.map((option) => [option.id, describeRoute(option, choices)])}
          onChange={(id) => setParameters({ route: id })}
        />
      )}
      {file?.writable && (
        <ActionButton label="Add channel" action={() => openDialog(<AddRouteDialog choices={choices} />)} />
      )}
    </>
  );
  return (
    <main>
      <ReadOnlyNotice file={file} />
      <Section id="rules" title="Rules" controls={controls}>
        {error && !file && (
          <EmptyState title="The routes cannot be read">
            <Message text={error.message} />
          </EmptyState>
        )}
        {file && !route && <EmptyState title="No channel is mirrored yet">Add one to set its rules.</EmptyState>}
        {file && route && choices && (
          <RouteEditor
            key={route.id}
            route={route}
            chatRoutes={routes.filter(({ from }) => from === route.from)}
            chatTitle={getChatTitle(route, choices)}
            choices={choices}
            isWritable={file.writable}
          />
        )}
      </Section>
    </main>
  );
}
