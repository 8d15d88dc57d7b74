import type { BaseAccount } from '@tgmirror/config';
import type { EventListener, SubscribeOptions } from '@tgmirror/events';
import type { ActionVerb, CatchUpOptions, OperationInput, OperationResult, Operations } from '@tgmirror/operations';
import type { Plugin } from '@tgmirror/plugins';
import { HookRegistry } from '@tgmirror/polling';
import type { FileGateway } from '@tgmirror/telegram';
import { type Closable, toClosable } from './closable.ts';
import { loadConfigWithPlugins, parseConfigWithPlugins } from './plugins.ts';
import type { ConfigInput, RegisteredProviderName } from './providers.ts';
import { openRuntime } from './runtime.ts';

export { type ErrorCode, UserError } from '@tgmirror/base';
export type {
  EventType,
  Transform,
  TransformContext,
  TransformEntity,
  TransformInput,
  TransformResult,
} from '@tgmirror/config';
export type {
  AccountEventData,
  EventListener,
  MirrorEvent,
  PublicationEventData,
  SubscribeOptions,
} from '@tgmirror/events';
export type { Plugin, PluginApi } from '@tgmirror/plugins';
export { type Hook, HookRegistry, type PolledBatch } from '@tgmirror/polling';
export type { ActionResult } from '@tgmirror/queue';
export type { Download, FileGateway, FileRef } from '@tgmirror/telegram';
export type { ConfigInput, OperationInput as InputOf, OperationResult as ResultOf };

/** The name of an operation or an action. */
export type OperationName<PluginAccount extends BaseAccount = never> =
  keyof Operations | `${RegisteredProviderName | PluginAccount['provider']}.${ActionVerb}`;

export interface OpenOptions<PluginAccount extends BaseAccount = never> {
  /** A configuration, or the path of its file. Default: tgmirror.yaml in the working directory, if it exists. */
  config?: ConfigInput<PluginAccount> | string;
  /** Keep everything in memory, and write no file. */
  stateless?: boolean;
  /** Replaces the Bot API as the source of media files. */
  files?: FileGateway;
  hooks?: HookRegistry;
  /** Plugins in addition to those that the configuration lists. */
  plugins?: readonly Plugin[];
}

/** An open data directory, safe to use alongside running workers. Release it with `await using` or `close()`. */
export interface Tgmirror<PluginAccount extends BaseAccount = never> extends Closable {
  readonly hooks: HookRegistry;
  /** Runs an operation, such as `messages.list`, or an action. Rejects with a `UserError` on failure. */
  call<Name extends OperationName<PluginAccount>>(
    name: Name,
    input: OperationInput<Name>,
  ): Promise<OperationResult<Name>>;
  /** Publishes everything that is due, for a program that has no worker running. */
  catchUp(options?: CatchUpOptions): Promise<void>;
  /** Calls `listener` with each status change, in any process, from when this resolves until either object is closed. */
  subscribe(listener: EventListener, options?: SubscribeOptions): Promise<Closable>;
  /** Writes a consistent copy of the database to a new file. */
  backUp(file: string): void;
}

/** `PluginAccount` is the union of the account types of the plugins' providers. */
export async function open<PluginAccount extends BaseAccount = never>({
  config: source,
  hooks = new HookRegistry(),
  plugins,
  ...options
}: OpenOptions<NoInfer<PluginAccount>> = {}): Promise<Tgmirror<PluginAccount>> {
  const cwd = process.cwd();
  const config =
    typeof source === 'object'
      ? await parseConfigWithPlugins(source, cwd, plugins)
      : (await loadConfigWithPlugins({ file: source, cwd, env: process.env }, plugins)).config;
  const resources = new AsyncDisposableStack();
  const runtime = resources.use(await openRuntime({ ...options, config, hooks }));
  return {
    hooks,
    call: (name, input) => runtime.call(name, input ?? {}),
    catchUp: runtime.catchUp,
    async subscribe(listener, options) {
      const unsubscribe = await runtime.subscribe(listener, options);
      const subscription = resources.use(new AsyncDisposableStack());
      subscription.defer(unsubscribe);
      return toClosable(subscription);
    },
    backUp: runtime.backUp,
    ...toClosable(resources),
  };
}
