import type { TemporaryStorage } from '@tgmirror/base';
import { type OperationContext, submitProducerJob } from '@tgmirror/operations';
import type { SubmitJob } from '@tgmirror/publish-store';
import type { PublisherRegistry, PublishStore } from '@tgmirror/publisher';

/** The publishers of this process, and the persistence interface that the daemon serves to remote ones. */
export interface PublishingService {
  publishers: PublisherRegistry;
  publishStore: PublishStore;
  submitJob: SubmitJob;
  temporaryStorage: TemporaryStorage;
}

export function createPublishingService(context: OperationContext): PublishingService {
  const { publishers, publishStore } = context.mirroring;
  return {
    publishers,
    publishStore,
    submitJob: (provider, data) => submitProducerJob(context, provider, data),
    temporaryStorage: context.temporaryStorage,
  };
}
