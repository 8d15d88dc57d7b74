import { MIB } from '@tgmirror/base';
import { Semaphore } from './semaphore.ts';

export const MAX_IMAGE_BYTES = 128 * MIB;

const SEMAPHORES = {
  /** The estimated bytes of all the images that this process holds or decodes at one time. */
  imageMemory: new Semaphore(MAX_IMAGE_BYTES),
  /** Held by the decoder subprocess that may use hundreds of megabytes, so that only one runs at a time. */
  decoder: new Semaphore(1),
  probe: new Semaphore(1),
};

export type LimitName = keyof typeof SEMAPHORES;

/** See `Semaphore.acquire`. */
type AcquireLimit = (name: LimitName, weight: number, signal?: AbortSignal) => Promise<Disposable>;

let delegate: AcquireLimit | undefined;

/** Waits for a share of a limit that applies to the whole process. */
export const acquireLimit: AcquireLimit = (name, weight, signal) =>
  delegate && weight > 0 ? delegate(name, weight, signal) : SEMAPHORES[name].acquire(weight, signal);

/** For a worker thread, whose own semaphores would double the limits. `acquire` must use those of the main thread. */
export function delegateLimits(acquire: AcquireLimit): void {
  delegate = acquire;
}
