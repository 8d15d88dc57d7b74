import { getMonotonicTime, UserError } from '@tgmirror/base';
import { type AccountConfig, type Config, hashCredentials, hasSameProviderKeys } from '@tgmirror/config';
import type { Provider } from '@tgmirror/provider-sdk';
import {
  createIdleResult,
  type Publisher,
  type PublishSessionOptions,
  type PublishSessionResult,
} from './account-publisher.ts';
import { PublisherFactory, type PublisherFactoryDeps } from './publisher-factory.ts';

export interface PublisherRegistryDeps extends PublisherFactoryDeps {
  config: Pick<Config, 'accounts'>;
  /** Returns a publisher that runs on another thread, with a provider of its own, if the account can have one. */
  createThreadPublisher?(account: string, config: AccountConfig): Publisher | undefined;
}

export interface RegisteredPublisher {
  provider: Provider;
  publisher: Publisher;
}

/** This process's provider and publisher for each configured account, created on first use. */
export class PublisherRegistry {
  readonly #deps: PublisherRegistryDeps;
  readonly #entries = new Map<string, { config: AccountConfig; registered: Promise<RegisteredPublisher> }>();
  readonly #factory: PublisherFactory;

  constructor(deps: PublisherRegistryDeps) {
    this.#deps = deps;
    this.#factory = new PublisherFactory(deps);
  }

  get(name: string): Promise<RegisteredPublisher> {
    return this.#entries.getOrInsertComputed(name, () => {
      const config = getAccountConfig(this.#deps.config.accounts, name);
      return { config, registered: this.#createEntry(name, config) };
    }).registered;
  }

  /**
   * Runs a session, whose claim is requested before this function returns: called inside a transaction, it adds no
   * commit. `options.shouldYield` is also asked before the first task.
   */
  async claimAndRun(account: string, options: PublishSessionOptions): Promise<PublishSessionResult> {
    const { store, config, owner, clock } = this.#deps;
    const credentials = hashCredentials(getAccountConfig(config.accounts, account), account);
    const requestedAt = getMonotonicTime(clock);
    const claim = await store.claim({ account, credentials, owner });
    let result = createIdleResult(account);
    if (!claim) return result;
    try {
      const [shouldYield, { publisher }] = await Promise.all([options.shouldYield?.(), this.get(account)]);
      const isReloaded = hashCredentials(getAccountConfig(config.accounts, account), account) !== credentials;
      if (!shouldYield && !isReloaded) result = await publisher.run({ ...options, granted: { claim, requestedAt } });
      return result;
    } finally {
      // Releasing a lease twice has no effect.
      if (result.outcome === 'idle') await store.release(claim.lease);
    }
  }

  /** Discards the publishers of the accounts that a reload has changed or removed, and waits for their sessions. */
  async closeOutdated(): Promise<void> {
    const outdated = [...this.#entries].filter(
      ([name, { config }]) => !hasSameProviderKeys(config, this.#deps.config.accounts[name]),
    );
    for (const [name] of outdated) this.#entries.delete(name);
    await Promise.allSettled(outdated.map(async ([, { registered }]) => (await registered).publisher.close()));
  }

  /** An instance that no publisher uses, and so has no cached result. */
  createProvider(account: string, config = getAccountConfig(this.#deps.config.accounts, account)): Promise<Provider> {
    return this.#factory.createProvider(account, config);
  }

  async #createEntry(account: string, config: AccountConfig): Promise<RegisteredPublisher> {
    const provider = await this.createProvider(account, config);
    const publisher =
      this.#deps.createThreadPublisher?.(account, config) ?? this.#factory.createPublisher(account, config, provider);
    const run: Publisher['run'] = async (options) => {
      const result = await publisher.run(options);
      // A provider caches an authentication failure, so a resumed account needs a new instance. After a reload, the
      // entry may be that of this publisher's successor.
      if (result.outcome === 'operator' && this.#entries.get(account)?.config === config) {
        this.#entries.delete(account);
        await publisher.close();
      }
      return result;
    };
    return { provider, publisher: { run, close: () => publisher.close() } };
  }
}

export function getAccountConfig(accounts: Config['accounts'], name: string): AccountConfig {
  const account = Object.hasOwn(accounts, name) ? accounts[name] : undefined;
  if (account) return account;
  const configuredNames = Object.keys(accounts).join(', ') || 'none';
  throw new UserError('not_found', `account: no account is named "${name}". Configured accounts: ${configuredNames}.`);
}
