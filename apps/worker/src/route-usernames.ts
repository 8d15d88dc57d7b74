import { getErrorMessage, SECOND } from '@tgmirror/base';
import type { Runtime } from '@tgmirror/runtime';

const CHECK_INTERVAL_MS = SECOND;

/** Retries the usernames that Telegram has not resolved, including those of routes that another process starts. */
export function startUsernameResolution({ jobs, clock, log }: Runtime): { close(): Promise<void> } {
  const controller = new AbortController();
  const { signal } = controller;
  const loop = (async () => {
    while (!signal.aborted) {
      await jobs
        .resolveRouteUsernames()
        .catch((error) => log.warn({ reason: getErrorMessage(error) }, 'route username resolution failed'));
      await clock.sleep(CHECK_INTERVAL_MS, signal);
    }
  })();
  return {
    close() {
      controller.abort();
      return loop;
    },
  };
}
