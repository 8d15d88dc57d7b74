import type { Clock, Logger, TemporaryStorage } from '@tgmirror/base';
import { type AccountConfig, getLoginKey, hashCredentials } from '@tgmirror/config';
import type { HttpClient } from '@tgmirror/http';
import { ConversionCache } from '@tgmirror/media';
import type { RunTransformsOptions } from '@tgmirror/plugins';
import type { TransformOutcome, TransformRequest } from '@tgmirror/post';
import type { Provider, ProviderDeps } from '@tgmirror/provider-sdk';
import { AccountPublisher } from './account-publisher.ts';
import type { PublishStore } from './publish-store.ts';
import { createSharedLogin } from './shared-login.ts';
import type { LinkCardSource } from './upload-cache.ts';

export interface PublisherFactoryDeps {
  store: PublishStore;
  createProvider(account: AccountConfig, deps: ProviderDeps): Promise<Provider>;
  runTransforms(request: TransformRequest, options: RunTransformsOptions): Promise<TransformOutcome>;
  http: Pick<HttpClient, 'withProxy'>;
  cards: LinkCardSource;
  temporaryStorage: TemporaryStorage;
  clock: Clock;
  random: () => number;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  /** Whether the store is lost when the process ends. */
  stateless?: boolean;
}

/** Creates the providers and publishers of one thread. */
export class PublisherFactory {
  readonly #deps: PublisherFactoryDeps;
  readonly #conversionCache = new ConversionCache();

  constructor(deps: PublisherFactoryDeps) {
    this.#deps = deps;
  }

  createProvider(account: string, config: AccountConfig): Promise<Provider> {
    const { store, owner, clock, stateless } = this.#deps;
    const http = this.#deps.http.withProxy(config.proxy);
    const login = createSharedLogin(store, getLoginKey(config, account), owner, clock);
    return this.#deps.createProvider(config, { http, clock, login, accountName: account, stateless });
  }

  createPublisher(account: string, config: AccountConfig, provider: Provider): AccountPublisher {
    return new AccountPublisher({
      ...this.#deps,
      conversionCache: this.#conversionCache,
      account,
      credentials: hashCredentials(config, account),
      provider,
      dailyBudget: getDailyBudget(config),
      runTransforms: (request, signal) =>
        this.#deps.runTransforms(request, { account, provider: config.provider, signal }),
    });
  }
}

/** Returns the budget in US dollars, or Infinity for a network that does not charge. */
export const getDailyBudget = (account: AccountConfig): number => account.daily_budget ?? Infinity;
