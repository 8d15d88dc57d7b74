import type { FakeAccount } from '@tgmirror/sandbox';
import type { Author } from './author.ts';
import { applyRoutes } from './expected-source.ts';
import type { Fleet } from './fleet.ts';
import { assertRoutesObeyed } from './invariants.ts';
import type { RouteTable } from './route-table.ts';
import type { ConfigurationChange } from './script.ts';

/** The number of newest sources that a new account gets as a backfill. */
const BACKFILL_SOURCE_COUNT = 12;

/** Changes the accounts and routes, and asserts that each configuration was obeyed while it was current. */
export class Owner {
  readonly #fleet: Fleet;
  readonly #author: Author;
  readonly #routeTable: RouteTable;
  /** The length of each account's history when the current configuration started. */
  #historyLengths = new Map<FakeAccount, number>();

  constructor(fleet: Fleet, author: Author, routeTable: RouteTable) {
    this.#fleet = fleet;
    this.#author = author;
    this.#routeTable = routeTable;
  }

  /** Applies `changes`, after it has ended every removal of a route or an account. */
  changeConfiguration(changes: ConfigurationChange[], accounts: readonly FakeAccount[]): Promise<void> {
    const { routes, absentAccounts } = this.#routeTable;
    return this.#reconfigure(() => {
      for (const route of routes) route.isEnabled = true;
      for (const account of accounts) absentAccounts.delete(account);
      for (const { kind, accountIndex, chatIndexes } of changes) {
        const account = accounts[accountIndex];
        if (kind === 'remove-account') absentAccounts.add(account);
        const accountRoutes = routes.filter((route) => route.account === account);
        for (const route of chatIndexes.map((index) => accountRoutes[index])) {
          if (kind === 'remove-route') route.isEnabled = false;
          if (kind === 'toggle-filter') route.isFiltered = !route.isFiltered;
        }
        if (kind === 'toggle-visibility') for (const route of routes) route.isPrivate = !route.isPrivate;
      }
    });
  }

  async addAccountWithBackfill(account: FakeAccount): Promise<void> {
    await this.#reconfigure(() => this.#routeTable.absentAccounts.delete(account));
    const newestSources = this.#author.sources.slice(-BACKFILL_SOURCE_COUNT);
    for (const [chat, sources] of Map.groupBy(newestSources, (source) => source.chat)) {
      for (const { expectations } of sources)
        Object.assign(expectations.get(account), { isRequested: true, isOrdered: false, allowedCauses: new Set() });
      const range = { chat: chat.id, from_id: sources[0].messages[0].message_id };
      await this.#fleet.call('backfill', { ...range, account: account.name, yes: true });
    }
  }

  assertRoutesObeyed(): void {
    const { accounts } = this.#routeTable;
    for (const account of accounts)
      assertRoutesObeyed(account, this.#historyLengths.get(account) ?? 0, this.#author.sources, this.#routeTable);
    this.#historyLengths = new Map(accounts.map((account) => [account, account.history.length]));
  }

  #reconfigure(change: () => void): Promise<void> {
    const unplannedAlbums = this.#author.sources.filter(({ messages }) => this.#fleet.isAlbumUnplanned(messages[0]));
    return this.#fleet.restart(() => {
      this.assertRoutesObeyed();
      const earlierRoutes = this.#routeTable.listActiveRoutes();
      change();
      for (const route of this.#routeTable.listActiveRoutes())
        if (!earlierRoutes.includes(route)) route.hasLateStart = this.#fleet.getClockErrorMs() > 0;
      for (const source of this.#author.sources) applyRoutes(source, this.#routeTable);
      // An album is routed when its debounce period ends, so one whose route ends first belongs to that route's gap.
      for (const { chatId, expectations } of unplannedAlbums)
        for (const [account, { allowedCauses }] of expectations)
          if (!this.#routeTable.findActiveRoute(chatId, account)) allowedCauses.add('old');
      return this.#routeTable.toConfig();
    });
  }
}
