import { computeDigest, UserError } from '@tgmirror/base';
import {
  type ChatSelector,
  ConfigDraft,
  findReadOnlyReason,
  parseChatSelector,
  type RouteConfig,
  toLiteralValue,
  type WrittenKeys,
} from '@tgmirror/config';
import { checkBotToken, checkSourceChat, formatChatSelector } from '@tgmirror/diagnostics';
import type { OperationContext } from '../context.ts';
import type { RouteEntry } from '../contracts/configuration.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { createCheckError } from './check-error.ts';
import { editConfiguration } from './edit.ts';

const SHORT_DIGEST_LENGTH = 8;

const computeShortDigest = (value: unknown): string =>
  computeDigest(value).replace(/[-_]/g, '').slice(0, SHORT_DIGEST_LENGTH);

/** `written` has the keys of each of `routes`. */
function toRouteEntries(routes: RouteConfig[], written: WrittenKeys[]): RouteEntry[] {
  const occurrences = new Map<string, number>();
  return routes.map(({ from, to, linkedTopicId }, index) => {
    const identity = JSON.stringify([from, to, linkedTopicId]);
    occurrences.set(identity, (occurrences.get(identity) ?? 0) + 1);
    const keys = written[index] ?? {};
    return {
      id: computeShortDigest([identity, occurrences.get(identity)]),
      version: computeShortDigest(keys),
      from: formatChatSelector(from),
      to,
      keys,
    };
  });
}

export function listRoutes({ config }: OperationContext): OperationResult<'routes.list'> {
  if (!config.source) {
    const keys = config.routes.map(({ linkedTopicId, ...route }) => ({
      ...route,
      from: formatChatSelector(route.from),
    }));
    const reason = 'This tgmirror runs without a configuration file.';
    return { writable: false, read_only_reason: reason, routes: toRouteEntries(config.routes, keys) };
  }
  const draft = new ConfigDraft(config.source);
  const reason = findReadOnlyReason(config.source.file) ?? null;
  return {
    writable: !reason,
    read_only_reason: reason,
    routes: toRouteEntries(draft.config.routes, draft.written.routes),
  };
}

function findRoute({ config, written }: ConfigDraft, reference: string): { entry: RouteEntry; index: number } {
  const routes = toRouteEntries(config.routes, written.routes).map((entry, index) => ({ entry, index }));
  const byId = routes.find(({ entry }) => entry.id === reference);
  if (byId) return byId;
  const chat = parseChatSelector(reference);
  const [match, ...others] = routes.filter(({ index }) => config.routes[index]?.from === chat);
  if (!match)
    throw new UserError('not_found', 'route: no route has this id or chat. `tgmirror routes list` shows them.');
  if (others.length === 0) return match;
  const choices = [match, ...others].map(({ entry }) => `${entry.id} (to ${entry.to.join(', ')})`).join(', ');
  throw new UserError('invalid', `route: ${match.entry.from} has several routes. Pass the id of one: ${choices}.`);
}

/** Sets each of `keys` on `route` as literal text, or removes it if it is null. */
function setRouteKeys(route: WrittenKeys, keys: WrittenKeys): WrittenKeys {
  const changed = Object.entries(keys).map(([key, value]) => [key, toLiteralValue(value, route[key])]);
  return Object.fromEntries(
    [...new Map([...Object.entries(route), ...changed] as [string, unknown][])].filter(([, value]) => value !== null),
  );
}

/** Writes the route that `change` returns the index of, and returns its entry. */
async function writeRoute(
  context: OperationContext,
  change: (draft: ConfigDraft) => number,
  checkRoute?: (route: RouteConfig) => Promise<void>,
): Promise<OperationResult<'routes.add'>> {
  const { change: route, reload } = await editConfiguration(context, {
    change(draft) {
      const index = change(draft);
      const { config, written } = draft.render();
      return { index, entry: toRouteEntries(config.routes, written.routes)[index] as RouteEntry };
    },
    check: async ({ routes }, { index }) => checkRoute?.(routes[index] as RouteConfig),
  });
  return { route: route.entry, reload };
}

export async function addRoute(
  context: OperationContext,
  { from, to, keys }: ParsedInput<'routes.add'>,
): Promise<OperationResult<'routes.add'>> {
  assertKeysAbsent(keys, ['from', 'to']);
  const chat = parseChatSelector(from);
  const change = (draft: ConfigDraft): number => {
    const route = setRouteKeys(
      {},
      { from: String(chat) === from.trim() && typeof chat === 'number' ? chat : from, to, ...keys },
    );
    const index = draft.written.routes.push(route) - 1;
    const { routes } = draft.render().config;
    if (routes.slice(0, index).some((other) => computeDigest(other) === computeDigest(routes[index]))) {
      throw new UserError('conflict', 'The configuration already has this route.');
    }
    return index;
  };
  return writeRoute(context, change, (route) => assertChatReadable(context, route.from));
}

export async function updateRoute(
  context: OperationContext,
  { route, keys, if_version: version }: ParsedInput<'routes.update'>,
): Promise<OperationResult<'routes.update'>> {
  return writeRoute(context, (draft) => {
    const { entry, index } = findRoute(draft, route);
    if (version !== undefined && version !== entry.version) {
      throw new UserError('conflict', 'The route has changed since it was read. Read it again, and repeat the change.');
    }
    if (keys.from !== entry.keys.from) assertKeysAbsent(keys, ['from']);
    draft.written.routes[index] = setRouteKeys(entry.keys, keys);
    return index;
  });
}

export async function removeRoute(
  context: OperationContext,
  { route }: ParsedInput<'routes.remove'>,
): Promise<OperationResult<'routes.remove'>> {
  const { change, reload } = await editConfiguration(context, {
    change(draft) {
      const { entry, index } = findRoute(draft, route);
      draft.written.routes.splice(index, 1);
      return entry;
    },
  });
  return { route: change, reload };
}

function assertKeysAbsent(keys: WrittenKeys, names: string[]): void {
  const name = names.find((candidate) => Object.hasOwn(keys, candidate));
  if (name) throw new UserError('invalid', `keys.${name}: pass it as the field ${name} of a new route.`);
}

/** Without a bot token, nothing can be checked. */
async function assertChatReadable({ config, getTelegramClient }: OperationContext, from: ChatSelector): Promise<void> {
  if (!config.telegram.token) return;
  const { finding: botFinding, value: bot } = await checkBotToken(getTelegramClient());
  if (!bot) throw createCheckError(botFinding);
  const { finding } = await checkSourceChat(getTelegramClient(), bot, from);
  if (finding.status === 'problem') throw createCheckError(finding);
}
