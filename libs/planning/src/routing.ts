import type { Config } from '@tgmirror/config';
import type { MirrorRequest, RouteRow, Store, Transaction } from '@tgmirror/store';
import type { Chat } from '@tgmirror/telegram';
import { syncAccounts } from './account-sync.ts';
import { applyConfiguration, type RouteStartTime, requeuePendingPublications } from './configuration-sync.ts';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';
import type { PublishTarget } from './publish-target.ts';
import { computeRouteStart } from './route-start.ts';
import { type AccountRoute, Router } from './router.ts';

type RouteFilter = (route: AccountRoute) => boolean;

/** Resolves the configuration's routes, which use names, to the store's account ids and chat ids. */
export class Routing {
  readonly #scheduler: PublishJobScheduler;
  readonly #store: Store;
  readonly #config: Config;
  #router: Router;
  /** By the route rows of a chat, which are the same array throughout one write. */
  #targetsByRows = new WeakMap<readonly RouteRow[], PublishTarget[]>();
  /** `deferred`: a running service has stored its own configuration, which may differ from this one. */
  #syncState: 'pending' | 'stored' | 'deferred' = 'pending';

  constructor(store: Store, config: Config, scheduler: PublishJobScheduler) {
    this.#store = store;
    this.#config = config;
    this.#scheduler = scheduler;
    this.#router = new Router(config);
  }

  get router(): Router {
    return this.#router;
  }

  get isSynced(): boolean {
    return this.#syncState !== 'pending';
  }

  /** Runs `storeConfiguration` once, unless a service is running: only a reload changes what that has stored. */
  syncConfiguration(transaction: Transaction): void {
    if (this.isSynced) return;
    if (transaction.reloads.hasLocalService()) this.#syncState = 'deferred';
    else this.storeConfiguration(transaction);
  }

  /** Runs `applyConfiguration`. Default for `getStartTime`: now. */
  storeConfiguration(transaction: Transaction, getStartTime?: RouteStartTime): void {
    this.#syncState = 'stored';
    this.#targetsByRows = new WeakMap();
    transaction.onTransactionEnd({
      rolledBack: () => {
        this.#syncState = 'pending';
      },
    });
    applyConfiguration(transaction, this.#config, this.#scheduler, getStartTime);
  }

  /** Reads the routes and accounts again, after a reload has replaced them. */
  reloadRoutes(transaction: Transaction): void {
    const previousRouter = this.#router;
    transaction.onTransactionEnd({
      rolledBack: () => {
        this.#router = previousRouter;
      },
    });
    this.#router = new Router(this.#config);
    this.#targetsByRows = new WeakMap();
    this.#syncState = 'pending';
    requeuePendingPublications(transaction, this.#scheduler);
  }

  /** Resumes each account that was paused for other credentials than the configured ones. */
  resumeReconfiguredAccounts(transaction: Transaction): void {
    syncAccounts(transaction, this.#config.accounts);
  }

  /** Whether `credentials` may publish as the account `name`: beside a service, only those that it has stored. */
  acceptsCredentials(name: string, credentials: string): boolean {
    if (this.#syncState !== 'deferred') return true;
    return this.#store.social.accounts.listNames().some((row) => row.name === name && row.credentials === credentials);
  }

  /** Binds the unresolved routes of `username` to chat `chatId`, for as long as they stay in the configuration. */
  pinUsername(transaction: Transaction, username: string, chatId: number): void {
    if (transaction.social.routes.pinChatId(username, chatId)) requeuePendingPublications(transaction, this.#scheduler);
  }

  isRouted(chat: Chat): boolean {
    const { routes } = this.#store.social;
    const username = getPublicUsername(chat);
    if (this.router.listRoutes(String(chat.id)).length > 0) return true;
    if (username && this.router.listRoutes(username).length > 0 && routes.findChatId(username) === undefined)
      return true;
    return routes.listByChat(chat.id).some((route) => this.router.listRoutes(route.selector).length > 0);
  }

  isRoutedTo(chatId: number, account: string): boolean {
    return this.#listTargets(this.#listStoredChatRows(chatId), (route) => route.account === account).length > 0;
  }

  /** The accounts that `chat` is routed to. Only a `handover` from a public channel can name one without a route. */
  resolveTargets(transaction: Transaction, chat: Chat, request: Partial<MirrorRequest>): PublishTarget[] {
    const { via, provider, account } = request;
    const { routes, accounts } = transaction.social;
    const username = getPublicUsername(chat);
    this.syncConfiguration(transaction);
    // Without a bot token there is no `getChat`, so a username goes to the first chat that is seen with it.
    if (!this.#config.telegram.token && username && this.router.listRoutes(username).length > 0) {
      this.pinUsername(transaction, username, chat.id);
    }

    const isRequested: RouteFilter = (route) =>
      (account ?? route.account) === route.account &&
      (provider === undefined || provider === this.#config.accounts[route.account]?.provider);
    const rows = this.#addUnresolvedRows(routes.listByChat(chat.id), username);
    if (account === undefined && provider === undefined)
      return this.#targetsByRows.getOrInsertComputed(rows, () => this.#listTargets(rows));
    const targets = this.#listTargets(rows, isRequested);
    if (targets.length > 0 || via !== 'handover' || !account || chat.type !== 'channel' || !username) return targets;
    const accountId = accounts.findIdByName(account);
    return accountId ? [this.#createRoutelessTarget('direct', accountId, account)] : [];
  }

  /** The target for a publication that exists, under the current configuration. */
  getTarget(chatId: number, accountId: number): PublishTarget {
    const { routes, accounts } = this.#store.social;
    const filterRows = (rows: readonly RouteRow[]): RouteRow[] => rows.filter((row) => row.accountId === accountId);
    const [routed] = this.#listTargets(filterRows(routes.listByChat(chatId)));
    if (routed) return routed;
    const rows = filterRows(this.#listStoredChatRows(chatId));
    // This process has ended every route that it lacks, so another process has started an active one since.
    const kind = rows.some((row) => row.endedAt === null) ? 'unloaded' : 'unrouted';
    return (
      this.#listTargets(rows)[0] ?? this.#createRoutelessTarget(kind, accountId, accounts.get(accountId)?.name ?? '')
    );
  }

  #createRoutelessTarget(kind: PublishTarget['kind'], accountId: number, account: string): PublishTarget {
    return { kind, accountId, routes: [this.router.createDirectRoute(account)], routedAt: 0, isRouteRestarted: false };
  }

  #listStoredChatRows(chatId: number): readonly RouteRow[] {
    const { social, telegram } = this.#store;
    const chat = telegram.chats.find(chatId);
    return this.#addUnresolvedRows(social.routes.listByChat(chatId), chat && getPublicUsername(chat));
  }

  #addUnresolvedRows(rows: readonly RouteRow[], username: string | undefined): readonly RouteRow[] {
    if (!username || rows.some((row) => row.selector === username && row.endedAt === null)) return rows;
    return [...rows, ...this.#store.social.routes.listUnresolved(username)];
  }

  /** One target for each account that has both a row in `rows` and a configured route with that row's selector. */
  #listTargets(rows: readonly RouteRow[], isRequested: RouteFilter = () => true): PublishTarget[] {
    const { accounts } = this.#store.social;
    const matches = [...Map.groupBy(rows, (row) => row.selector)].flatMap(([selector, selectorRows]) =>
      this.router
        .listRoutes(selector)
        .filter(isRequested)
        .flatMap((route) => {
          const accountId = accounts.findIdByName(route.account);
          const row = selectorRows.find((candidate) => candidate.accountId === accountId);
          return row ? { route, row } : [];
        }),
    );
    return [...Map.groupBy(matches, ({ row }) => row.accountId)].map(([accountId, accountMatches]) => {
      const accountRows = accountMatches.map(({ row }) => row);
      const firstRow = accountRows.reduce((first, row) => (row.startedAt < first.startedAt ? row : first));
      const resolvedMatches = accountMatches.filter(({ row }) => row.chatId !== null);
      const usedMatches = resolvedMatches.length > 0 ? resolvedMatches : accountMatches;
      return {
        kind: resolvedMatches.length > 0 ? 'routed' : 'unresolved',
        accountId,
        routes: usedMatches.map(({ route }) => route) as PublishTarget['routes'],
        ...computeRouteStart(
          firstRow,
          rows.filter((row) => row.accountId === accountId),
        ),
      };
    });
  }
}

/** A user's username never selects a route: only a chat id can select a private chat. */
const getPublicUsername = (chat: Chat): string | undefined =>
  chat.type === 'channel' || chat.type === 'supergroup' ? chat.username?.toLowerCase() : undefined;
