import { type DeletionDeps, ProbingPublishStore } from '@tgmirror/deletions';
import { Planner, type Routing } from '@tgmirror/planning';
import type { PendingLogin } from '@tgmirror/provider-sdk';
import { applyEvent } from '@tgmirror/publication';
import type { PublisherRegistry, PublishStore } from '@tgmirror/publisher';
import type { Store, Transaction } from '@tgmirror/store';
import { type FileGateway, getSourceKey } from '@tgmirror/telegram';
import { UsernameResolver } from './username-resolver.ts';

export interface MirrorServiceDeps extends Omit<DeletionDeps, 'planner'> {
  /** Reads a file from the store, or else from Telegram. */
  files: FileGateway;
  createPublishers(publishStore: PublishStore): PublisherRegistry;
}

/** The components that plan and publish this store's messages. */
export class MirrorService {
  readonly routing: Routing;
  readonly planner: Planner;
  readonly publishStore: PublishStore;
  readonly publishers: PublisherRegistry;
  /** The logins that this process has started, by account name. */
  readonly pendingLogins: Map<string, PendingLogin> = new Map();
  readonly usernameResolver: UsernameResolver = new UsernameResolver();
  readonly #store: Store;

  constructor({ files, createPublishers, ...deps }: MirrorServiceDeps) {
    const { config, store } = deps;
    const planner = new Planner(store, config);
    const { routing } = planner;
    const readMedia: PublishStore['readMedia'] = files.download.bind(files);
    this.#store = store;
    this.routing = routing;
    this.planner = planner;
    this.publishStore = new ProbingPublishStore({ store, routing, planner, config, readMedia }, { ...deps, planner });
    this.publishers = createPublishers(this.publishStore);
  }

  /** `store.write`, after synchronizing the configuration's accounts and routes so that `work` can refer to them. */
  write<T>(work: (transaction: Transaction) => T): Promise<T> {
    return this.#store.write((transaction) => {
      this.routing.syncConfiguration(transaction);
      return work(transaction);
    });
  }

  /**
   * Marks messages that the bot deleted, and retracts their publications. An album with remaining parts is revised
   * instead.
   */
  handleDeletedMessages(chatId: number, messageIds: number[]): Promise<void> {
    return this.write((transaction) => {
      const { telegram, social, clock } = transaction;
      for (const messageId of messageIds) telegram.messages.markDeleted(chatId, messageId);
      for (const message of messageIds.flatMap((messageId) => telegram.messages.find(chatId, messageId) ?? [])) {
        const source = social.sources.find(getSourceKey(message));
        if (!source) continue;
        const parts = this.planner.loadSourceMessages(message);
        const publications = social.publications.listBySource(source.id);
        const targets = publications.map(({ accountId }) => this.routing.getTarget(chatId, accountId));
        if (parts.length > 0) this.planner.planSource(transaction, parts, targets, { trigger: 'edit' });
        for (const publication of parts.length > 0 ? [] : publications) {
          this.planner.updatePublication(
            transaction,
            publication,
            applyEvent(publication, 'source-deleted', clock.now()),
          );
        }
      }
    });
  }
}
