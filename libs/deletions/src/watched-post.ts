import { SECOND } from '@tgmirror/base';
import type { Config, DeletionPolicy } from '@tgmirror/config';
import { type AccountRoute, selectRoute } from '@tgmirror/planning';
import { isRetractable } from '@tgmirror/publication';
import { isImportedVersion, type Publication, type Source, type Store } from '@tgmirror/store';
import type { DeletionDeps } from './deps.ts';

/** A source that the probe may check. */
export interface WatchedPost {
  source: Source;
  postedAt: number;
  /** Every part of the post that is not known to be deleted. */
  messageIds: number[];
}

/** The values of `tg_updates.source` for messages that are known to have existed in this bot's chats. */
const FIRST_HAND_SOURCES = ['poll', 'webhook', 'outbound'];

/** The route's `deletions`, with the default applied. */
export const resolvePolicy = ({ telegram }: Config, deletions: DeletionPolicy | undefined): DeletionPolicy =>
  deletions ?? (telegram.intake === 'external' ? 'ignore' : 'retract');

export const hasWatchedRoutes = (config: Config): boolean =>
  config.routes.some(({ deletions }) => resolvePolicy(config, deletions) !== 'ignore');

export const isProbeEnabled = (config: Config): boolean => Boolean(config.telegram.token) && hasWatchedRoutes(config);

/** The policy of the route that leads `source` to `accountId`. `ignore` if there is no such route. */
export function getPolicy({ config, planner }: DeletionDeps, source: Source, accountId: number): DeletionPolicy {
  return getRoutePolicy(config, selectRoute(source.post, planner.routing.getTarget(source.chatId, accountId).routes));
}

export function getRoutePolicy(config: Config, route: AccountRoute): DeletionPolicy {
  return route.selector ? resolvePolicy(config, route.deletions) : 'ignore';
}

/** The publications of `source` that its deletion would retract, automatically or after confirmation. */
export function listAffectedPublications(deps: DeletionDeps, source: Source): Publication[] {
  return deps.store.social.publications
    .listBySource(source.id)
    .filter((publication) => isRetractable(publication) && getPolicy(deps, source, publication.accountId) !== 'ignore');
}

export function listMessageIds({ telegram }: Store, { chatId, messageId }: Source): number[] {
  const mediaGroupId = telegram.messages.find(chatId, messageId)?.media_group_id;
  const parts = telegram.messages.listBySource(chatId, mediaGroupId ? { mediaGroupId } : { messageId });
  return parts.map((part) => part.message_id);
}

/** Undefined for an imported post, whose id the bot may not share, and for one whose reaction a probe would remove. */
export function toWatchedPost(store: Store, source: Source): WatchedPost | undefined {
  if (source.version && isImportedVersion(source.version)) return undefined;
  const messageIds = listMessageIds(store, source);
  if (messageIds.length === 0 || messageIds.some((id) => store.deletions.hasBotReaction(source.chatId, id)))
    return undefined;
  return { source, postedAt: getPostedAt(source), messageIds };
}

export const getPostedAt = ({ post }: Source): number => post.date * SECOND;

/** False for a post that only came from a file or a producer, which may describe another bot's message or none. */
export function isFromIntake({ config, store }: DeletionDeps, { chatId, messageId }: Source): boolean {
  if (config.telegram.intake === 'external') return true;
  return store.telegram.updates.listByMessage(chatId, messageId).some((row) => FIRST_HAND_SOURCES.includes(row.source));
}
