import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { extname, join } from 'node:path';
import { type MessagePort, Worker } from 'node:worker_threads';
import { MIB, UserError } from '@tgmirror/base';

/** The part of an async generator that can run on another thread. Call `next` only after the last call has settled. */
export interface RemoteGenerator<Value, Reply> extends AsyncDisposable {
  next(reply: Reply | undefined): Promise<IteratorResult<Value, void>>;
}

/** A structured clone loses the class and the fields of an error. */
type ThreadResponse =
  { result: IteratorResult<unknown> } | { userError: Pick<UserError, 'code' | 'message' | 'details'> };

/** V8 lets a heap grow less between collections if its limit is lower. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 768 };

/** A smaller input is read in less time than a thread takes to start. */
export const MIN_THREAD_BYTES = 16 * MIB;

/** Whether an input of `sizeBytes` is stored sooner if another thread reads it. */
export const shouldReadOnThread = (sizeBytes: number): boolean =>
  sizeBytes >= MIN_THREAD_BYTES && availableParallelism() > 1;

/** Runs the module `entryPoint` on a new thread, and iterates the generator that it passes to `serveGenerator`. */
export function startThreadGenerator<Value, Reply = never>(
  entryPoint: 'export-thread' | 'updates-thread',
  workerData: unknown,
): RemoteGenerator<Value, Reply> {
  // The entry points are next to this module both as TypeScript source and in the bundle.
  const extension = extname(import.meta.filename);
  const worker = new Worker(join(import.meta.dirname, entryPoint + extension), {
    workerData,
    // Node does not resolve the path aliases in TypeScript source.
    execArgv: extension === '.ts' ? ['--import', 'tsx'] : [],
    resourceLimits: RESOURCE_LIMITS,
  });
  const responses = on(worker, 'message', { close: ['exit'] });
  return {
    async next(reply) {
      worker.postMessage(reply);
      const response: ThreadResponse | undefined = (await responses.next()).value?.[0];
      if (!response) throw new Error(`The thread ${entryPoint} exited without a response.`);
      if ('result' in response) return response.result as IteratorResult<Value, void>;
      const { code, message, details } = response.userError;
      throw new UserError(code, message, details);
    },
    [Symbol.asyncDispose]: () => worker[Symbol.asyncDispose](),
  };
}

/**
 * Yields the values of `generator`, and computes each while the caller handles the one before. `getReply` supplies the
 * argument of the next call of `next`. Disposes of `generator`.
 */
export async function* prefetchValues<Value, Reply>(
  generator: RemoteGenerator<Value, Reply>,
  getReply?: (value: Value) => Promise<Reply | undefined> | undefined,
): AsyncGenerator<Value> {
  await using source = generator;
  for (let result = await source.next(undefined); !result.done;) {
    const nextResult = source.next(await getReply?.(result.value));
    // It can reject before it is awaited, and is never awaited if the caller stops.
    nextResult.catch(() => undefined);
    yield result.value;
    result = await nextResult;
  }
}

/** Advances `generator` once for each message on `port`. An error other than a `UserError` ends the thread. */
export async function serveGenerator(port: MessagePort, generator: AsyncGenerator): Promise<void> {
  const respond = (response: ThreadResponse): void => port.postMessage(response);
  for await (const [reply] of on(port, 'message')) {
    try {
      respond({ result: await generator.next(reply) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      respond({ userError: { code: error.code, message: error.message, details: error.details } });
    }
  }
}
