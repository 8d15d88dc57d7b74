import { SECOND } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import { createAlertsEnvironment } from './alerts-environment.ts';

/** An alerts environment in which the test drives the deletion probe. */
export async function createDeletionsEnvironment(options: Parameters<typeof createAlertsEnvironment>[0] = {}) {
  const environment = await createAlertsEnvironment(options);
  const { call, clock, runtime, channel, accounts, telegram, pollAndPublish } = environment;

  /** Runs a probe pass and publishes, every `stepMs` for `durationMs`. */
  async function runFor(durationMs: number, stepMs = 5 * SECOND) {
    for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += stepMs) {
      clock.advance(stepMs);
      await call('deletions.check');
      await catchUp(runtime);
    }
  }
  return {
    ...environment,
    runFor,
    /** Posts each of `texts`, publishes what is due, and runs the first probes. */
    async postAll(...texts: string[]) {
      const messages = texts.map((text) => channel.post(text));
      await pollAndPublish();
      await call('deletions.check');
      return messages;
    },
    /** What readers see on Bluesky, Mastodon and X. */
    getAllTexts: () => accounts.map((account) => account.getTexts()),
    listProbeRequests: () => telegram.requests.filter(({ path }) => path.endsWith('/setMessageReaction')),
  };
}

/** The result of `getAllTexts` if every account shows `texts`. */
export const onEveryAccount = (...texts: string[]) => [texts, texts, texts];
