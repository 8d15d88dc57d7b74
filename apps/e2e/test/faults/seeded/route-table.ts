import type { ConfigInput } from '@tgmirror/config';
import type { FakeAccount, FakeChat } from '@tgmirror/sandbox';

export const EXCLUDED_HASHTAG = 'ad';

/** The route from one chat to one account. */
export interface RouteState {
  chat: FakeChat;
  account: FakeAccount;
  isEnabled: boolean;
  /** Whether it excludes `EXCLUDED_HASHTAG`. */
  isFiltered: boolean;
  isPrivate: boolean;
  /** It started while the host's clock was ahead, so it can skip posts as older than itself. */
  hasLateStart?: boolean;
}

/** The accounts and routes that the owner currently intends. */
export class RouteTable {
  readonly routes: RouteState[];
  /** The accounts that the configuration lacks. Their routes are inactive. */
  readonly absentAccounts = new Set<FakeAccount>();

  constructor(
    chats: readonly FakeChat[],
    readonly accounts: readonly FakeAccount[],
  ) {
    const initialState = { isEnabled: true, isFiltered: false, isPrivate: false };
    this.routes = chats.flatMap((chat) => accounts.map((account) => ({ chat, account, ...initialState })));
  }

  listActiveRoutes(): RouteState[] {
    return this.routes.filter(({ isEnabled, account }) => isEnabled && !this.absentAccounts.has(account));
  }

  findActiveRoute(chatId: number, account: FakeAccount): RouteState | undefined {
    return this.listActiveRoutes().find((route) => route.chat.id === chatId && route.account === account);
  }

  toConfig(): ConfigInput {
    const accounts = this.accounts
      .filter((account) => !this.absentAccounts.has(account))
      .map(({ name, config }) => [name, { ...config, ...(config.provider === 'x' && { daily_budget: 1000 }) }]);
    const routes = this.listActiveRoutes().map(({ chat, account, isFiltered, isPrivate }) => ({
      from: `@${chat.username}`,
      to: [account.name],
      deletions: 'retract',
      backfill_interval_seconds: 0,
      visibility: isPrivate ? 'private' : 'public',
      hashtags: { exclude: isFiltered ? [EXCLUDED_HASHTAG] : [] },
    }));
    return { accounts: Object.fromEntries(accounts), routes };
  }
}
