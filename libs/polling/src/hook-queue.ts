import { getErrorMessage, SECOND } from '@tgmirror/base';
import type { HookResult } from '@tgmirror/store';
import type { PollingDeps } from './deps.ts';
import type { Hook, PolledBatch } from './hooks.ts';
import type { PollPlan } from './plan.ts';
import type { RecordedRun } from './record-run.ts';

const HOOK_TIMEOUT_MS = 30 * SECOND;

/** Polling blocks while more batches than this wait for their hooks. */
const MAX_PENDING_BATCHES = 100;

/**
 * Runs the hooks of each batch in order, concurrently with the poller, so that a slow hook delays no post. A stop
 * waits for the pending batches.
 */
export class HookQueue {
  readonly #deps: PollingDeps;
  readonly #signal: AbortSignal | undefined;
  /** The hooks that timed out after the stop signal. Waiting for them again would delay the stop for each batch. */
  readonly #unresponsiveNames = new Set<string>();
  readonly #pending: Promise<void>[] = [];

  constructor(deps: PollingDeps, signal: AbortSignal | undefined) {
    this.#deps = deps;
    this.#signal = signal;
  }

  /** Enqueues `batch`. The hooks' results are written to the store and to `batch.run.hooks`. */
  async add(batch: RecordedRun, plan: PollPlan): Promise<void> {
    const processed = this.waitUntilIdle()
      .then(() => this.#processBatch(batch, plan))
      .catch((error) => this.#deps.log.warn({ error: getErrorMessage(error) }, "A batch's hooks could not be recorded"))
      .finally(() => void this.#pending.shift());
    this.#pending.push(processed);
    if (this.#pending.length > MAX_PENDING_BATCHES) await this.#pending[0];
  }

  async waitUntilIdle(): Promise<void> {
    await this.#pending.at(-1);
  }

  async #processBatch(batch: RecordedRun, plan: PollPlan): Promise<void> {
    const { store, log } = this.#deps;
    const results = await this.#callHooks(batch, plan).catch((error) => [{ name: '*', error: getErrorMessage(error) }]);
    if (results.length === 0) return;
    for (const { name, error } of results)
      if (error) log.warn({ hook: name, run: batch.run.id, error }, 'A hook failed');
    batch.run.hooks = results;
    await store.write(({ polling }) => polling.runs.recordHooks(batch.run.id, results));
  }

  async #callHooks({ updates, inboxIds }: RecordedRun, plan: PollPlan): Promise<HookResult[]> {
    const hooks = [...(await this.#deps.getHooks()).select(plan.hookNames)];
    if (hooks.length === 0) return [];
    await this.#deps.ingester.waitUntilProcessed(inboxIds);
    const batch = { updates, source: plan.source, schedule: plan.name };
    return Promise.all(hooks.map(async ([name, hook]) => ({ name, error: await this.#callHook(name, hook, batch) })));
  }

  /**
   * Resolves to the error message, or null. On a timeout the hook's signal aborts, and the hook is no longer awaited.
   */
  async #callHook(name: string, hook: Hook, batch: Omit<PolledBatch, 'signal'>): Promise<string | null> {
    if (this.#unresponsiveNames.has(name)) return 'skipped: it timed out while the process was stopping';
    const controller = new AbortController();
    const timeout = this.#deps.clock.sleep(HOOK_TIMEOUT_MS, controller.signal).then(() => {
      if (this.#signal?.aborted && !controller.signal.aborted) this.#unresponsiveNames.add(name);
      return `timed out after ${HOOK_TIMEOUT_MS / SECOND} s`;
    });
    try {
      return await Promise.race([
        Promise.resolve(hook({ ...batch, signal: controller.signal })).then(() => null),
        timeout,
      ]);
    } catch (error) {
      return getErrorMessage(error);
    } finally {
      controller.abort();
    }
  }
}
