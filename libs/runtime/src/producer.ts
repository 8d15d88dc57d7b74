import { JobProducer } from '@tgmirror/queue/producer';
import { PROVIDER_DEFINITIONS } from './provider-definitions.ts';

export { UserError } from '@tgmirror/base';
export type {
  ActionResult,
  MediaOmission,
  MirrorJob,
  PublicationResult,
  PublicationStatus,
  QueuedJob,
} from '@tgmirror/queue/producer';

export type ProviderName = (typeof PROVIDER_DEFINITIONS)[number]['name'];

export interface ProducerOptions<PluginProvider extends string> {
  redisUrl: string;
  /** The names of the providers that the workers' plugins register. */
  pluginProviders?: readonly PluginProvider[];
}

/** Submits Telegram posts to tgmirror's workers through Redis. Call `close`, or declare it with `await using`. */
export class Producer<const PluginProvider extends string = never> extends JobProducer<ProviderName | PluginProvider> {
  constructor({ redisUrl, pluginProviders = [] }: ProducerOptions<PluginProvider>) {
    super({ redisUrl, providerNames: [...PROVIDER_DEFINITIONS.map(({ name }) => name), ...pluginProviders] });
  }
}
