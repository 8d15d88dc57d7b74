import { getErrorMessage, HOUR } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import { listAccountNames, type MirrorJobDeps } from './mirror-jobs.ts';

const CHECK_INTERVAL_MS = HOUR;

/** Keeps the OAuth grants of idle and paused accounts from expiring, until `signal` aborts. Never rejects. */
export async function keepGrantsAlive(
  deps: MirrorJobDeps,
  providers: ProviderName[],
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    for (const account of listAccountNames(deps.config, providers)) {
      if (signal.aborted) return;
      await keepGrantAlive(deps, account, signal).catch((error) =>
        deps.log.warn({ account, reason: getErrorMessage(error) }, 'OAuth grant refresh failed'),
      );
    }
    await deps.clock.sleep(CHECK_INTERVAL_MS, signal);
  }
}

async function keepGrantAlive({ publishers }: MirrorJobDeps, account: string, signal: AbortSignal): Promise<void> {
  const { provider, publisher } = await publishers.get(account);
  const outcome = await provider.oauth?.keepAlive();
  // The publisher hits the same failure and pauses the account, which alerts the operator before the next post.
  if (outcome?.kind === 'operator') await publisher.run({ signal, evenIfIdle: true });
}
