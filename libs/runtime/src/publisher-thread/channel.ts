import type { MessagePort } from 'node:worker_threads';
import { type ErrorCode, getErrorMessage, UserError } from '@tgmirror/base';

/** The functions that one thread serves to the other. Their arguments and results must be structured-cloneable. */
type Handlers<T> = { [Name in keyof T]: (...args: never[]) => unknown };

/** Structured cloning drops the class and the fields of an error. */
interface SerializedError {
  message: string;
  stack?: string;
  user?: { code: ErrorCode; details: Record<string, unknown> };
}

type Message =
  | [kind: 'call', id: number, name: string, args: unknown[]]
  | [kind: 'result', id: number, result: unknown]
  | [kind: 'error', id: number, error: SerializedError];

/** The id of a call that has no response. */
const NO_RESPONSE = 0;

/**
 * Calls between two threads. Messages keep their order, and are posted in batches: a message costs more than its
 * contents, and one commit resolves many calls.
 */
export class Channel<Local extends Handlers<Local>, Remote extends Handlers<Remote>> {
  readonly #port: Pick<MessagePort, 'postMessage'>;
  readonly #handlers: Local;
  readonly #scheduleFlush: (flush: () => void) => unknown;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #batch: Message[] = [];
  #lastId = NO_RESPONSE;

  constructor(port: MessagePort, handlers: Local, scheduleFlush: (flush: () => void) => unknown) {
    this.#port = port;
    this.#handlers = handlers;
    this.#scheduleFlush = scheduleFlush;
    port.on('message', (batch: Message[]) => {
      for (const message of batch) this.#receive(message);
    });
  }

  call<Name extends keyof Remote & string>(
    name: Name,
    ...args: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    const resolvers = Promise.withResolvers<unknown>();
    this.#pending.set(++this.#lastId, resolvers);
    this.#post(['call', this.#lastId, name, args]);
    return resolvers.promise as Promise<Awaited<ReturnType<Remote[Name]>>>;
  }

  /** Calls a function that cannot fail, without waiting for it. */
  notify<Name extends keyof Remote & string>(name: Name, ...args: Parameters<Remote[Name]>): void {
    this.#post(['call', NO_RESPONSE, name, args]);
  }

  #post(message: Message): void {
    if (this.#batch.push(message) === 1) this.#scheduleFlush(this.#flush);
  }

  readonly #flush = (): void => {
    const batch = this.#batch;
    this.#batch = [];
    this.#port.postMessage(batch);
  };

  #receive(message: Message): void {
    const [kind, id] = message;
    if (kind === 'call') return void this.#serve(id, message[2], message[3]);
    const resolvers = this.#pending.get(id);
    this.#pending.delete(id);
    if (kind === 'result') resolvers?.resolve(message[2]);
    else resolvers?.reject(deserializeError(message[2]));
  }

  async #serve(id: number, name: string, args: unknown[]): Promise<void> {
    try {
      const result = await Reflect.apply(this.#handlers[name as keyof Local], this.#handlers, args);
      if (id !== NO_RESPONSE) this.#post(['result', id, result]);
    } catch (error) {
      if (id === NO_RESPONSE) throw error;
      this.#post(['error', id, serializeError(error)]);
    }
  }
}

const serializeError = (error: unknown): SerializedError => ({
  message: getErrorMessage(error),
  stack: error instanceof Error ? error.stack : undefined,
  user: error instanceof UserError ? { code: error.code, details: error.details } : undefined,
});

const deserializeError = ({ message, stack, user }: SerializedError): Error =>
  user ? new UserError(user.code, message, user.details) : Object.assign(new Error(message), { stack });
