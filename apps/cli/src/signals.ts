import { constants } from 'node:os';
import { lazy } from '@tgmirror/base';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** `npm start` forwards a SIGINT that the terminal already sent to the process group. That duplicate is ignored. */
const DUPLICATE_SIGNAL_WINDOW_MS = 100;

/** After the first call, SIGINT or SIGTERM aborts the returned signal. A second one exits the process immediately. */
export const getStopSignal = lazy((): AbortSignal => {
  const controller = new AbortController();
  let firstSignalAt = 0;
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      firstSignalAt ||= performance.now();
      if (performance.now() - firstSignalAt > DUPLICATE_SIGNAL_WINDOW_MS) process.exit(128 + constants.signals[name]);
      controller.abort(name);
    });
  }
  return controller.signal;
});

export function waitForStopSignal(): Promise<void> {
  const signal = getStopSignal();
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}

/** Keeps SIGHUP from ending the process. Each one calls the listener that `listening` resolves to. */
export function handleReloadSignal(listening: Promise<(() => unknown) | undefined>): void {
  process.on('SIGHUP', async () => (await listening)?.());
}
