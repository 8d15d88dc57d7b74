import { BASIC_GROUP_ID_BOUND } from '@tgmirror/telegram';
import { and, between, eq, exists, isNotNull, isNull, or } from 'drizzle-orm';
import type { Database } from '../database.ts';
import { param, params, prepareLazily } from '../prepared.ts';
import { ReadCache } from '../read-cache.ts';
import { socialRoutes as routes } from '../schema/social.ts';
import { tgChats } from '../schema/telegram.ts';

export type RouteRow = typeof routes.$inferSelect;

type RouteStart = Omit<RouteRow, 'endedAt' | 'isRestarted'>;

const bySelector = eq(routes.selector, param('selector'));
const isActive = isNull(routes.endedAt);
const isUnresolved = and(isActive, isNull(routes.chatId));

/** The lifetime and chat id of each route. A username is pinned to one chat id, even if it is later reassigned. */
export class Routes {
  readonly #db: Database;
  readonly #sql;
  readonly #chatIdsBySelector: ReadCache<string, number | undefined>;
  readonly #rowsByChat: ReadCache<number, readonly RouteRow[]>;

  constructor(db: Database) {
    const { orm } = db;
    this.#db = db;
    this.#rowsByChat = new ReadCache(db.readCaches, (chatId) => this.#sql.byChat.all({ chatId }));
    this.#chatIdsBySelector = new ReadCache(
      db.readCaches,
      (selector) => this.#sql.pinnedChatId.get({ selector })?.chatId ?? undefined,
    );
    // The id range lets the index skip the routes of channels and supergroups.
    const isFromMigratedGroup = () =>
      and(
        between(routes.chatId, BASIC_GROUP_ID_BOUND, -1),
        exists(
          orm
            .select({ id: tgChats.id })
            .from(tgChats)
            .where(and(eq(tgChats.id, routes.chatId), eq(tgChats.migratedToChatId, param('chatId')))),
        ),
      );
    this.#sql = prepareLazily(db.sqlite, {
      byChat: () =>
        orm
          .select()
          .from(routes)
          .where(or(eq(routes.chatId, param('chatId')), isFromMigratedGroup())),
      pinnedChatId: () =>
        orm
          .select({ chatId: routes.chatId })
          .from(routes)
          .where(and(bySelector, isActive, isNotNull(routes.chatId))),
      pinChatId: () => orm.update(routes).set(params('chatId')).where(and(bySelector, isUnresolved)),
      unresolved: () => orm.select().from(routes).where(and(bySelector, isUnresolved)),
      unresolvedUsernames: () => orm.selectDistinct({ selector: routes.selector }).from(routes).where(isUnresolved),
      start: () =>
        orm
          .insert(routes)
          .values(params('selector', 'accountId', 'chatId', 'startedAt'))
          .onConflictDoUpdate({
            target: [routes.selector, routes.accountId],
            set: { ...params('chatId', 'startedAt'), endedAt: null, isRestarted: true },
            setWhere: isNotNull(routes.endedAt),
          }),
    });
  }

  /** The active and ended routes of chat `chatId`, including those of the basic group that it replaced. */
  listByChat(chatId: number): readonly RouteRow[] {
    return this.#rowsByChat.get(chatId);
  }

  listActive(): RouteRow[] {
    return this.#db.orm.select().from(routes).where(isActive).all();
  }

  /** The active routes of `username` that have no chat id yet. */
  listUnresolved(username: string): RouteRow[] {
    return this.#sql.unresolved.all({ selector: username });
  }

  listUnresolvedUsernames(): string[] {
    return this.#sql.unresolvedUsernames.all().map((row) => row.selector);
  }

  findChatId(selector: string): number | undefined {
    return this.#chatIdsBySelector.get(selector);
  }

  /** Returns false if `selector` already has a chat id. */
  pinChatId(selector: string, chatId: number): boolean {
    const isPinned = this.#sql.pinChatId.run({ selector, chatId }).changes > 0;
    if (isPinned) this.#db.readCaches.clear();
    return isPinned;
  }

  /** Adds `route`, or restarts it if it has ended. An active route keeps its start time and chat id. */
  start(route: RouteStart): void {
    this.#sql.start.run(route);
    this.#db.readCaches.clear();
  }

  end({ selector, accountId }: RouteRow, endedAt: number): void {
    const byKey = and(eq(routes.selector, selector), eq(routes.accountId, accountId));
    this.#db.orm.update(routes).set({ endedAt }).where(byKey).run();
    this.#db.readCaches.clear();
  }

  /** Copies the active routes of `fromAccountId` to `accountId`, with start times no earlier than `since`. */
  copy(fromAccountId: number, accountId: number, since: number): void {
    for (const route of this.listActive().filter((row) => row.accountId === fromAccountId)) {
      this.start({ ...route, accountId, startedAt: Math.max(route.startedAt, since) });
    }
  }
}
