import { computeBackoffMs, getErrorMessage, getMonotonicTime, MINUTE, SECOND } from '@tgmirror/base';
import type { ChatSelector } from '@tgmirror/config';
import { StoreUnavailableError } from '@tgmirror/store';
import { AlertsChat } from './alerts-chat.ts';
import { handleChatCommands } from './chat-commands.ts';
import { checkConditions } from './conditions.ts';
import { sendDeletionAlerts } from './deletion-alerts.ts';
import type { AlertDeps } from './deps.ts';
import { formatAlertDigest } from './format.ts';
import { getBatchWindowMs, isPendingAlert, markAlertsSent } from './pending-alerts.ts';
import { checkPublications } from './publication-alerts.ts';

const ALERT_INTERVAL_MS = 2 * SECOND;
const FULL_CHECK_INTERVAL_MS = MINUTE;
const COMMAND_INTERVAL_MS = SECOND;
const STORE_FAILURE_GRACE_MS = MINUTE;

/**
 * Sends alerts, and responds to commands in the alerts chat. Every process of a fleet may run one: leases ensure that
 * each message is sent once.
 */
export class AlertService {
  readonly #deps: AlertDeps;
  readonly #chat: AlertsChat;
  #lastFullCheckAt = -Infinity;
  #storeFailure?: { since: number; isSent: boolean };

  constructor(deps: AlertDeps, chat: ChatSelector) {
    this.#deps = deps;
    this.#chat = new AlertsChat(deps, chat);
  }

  /** Evaluates every condition, and sends the alerts that are due. Writes nothing if nothing has changed. */
  async checkAndSendAlerts(): Promise<void> {
    try {
      const now = getMonotonicTime(this.#deps.clock);
      const isFullCheck = now - this.#lastFullCheckAt >= FULL_CHECK_INTERVAL_MS;
      await checkConditions(this.#deps, isFullCheck);
      if (isFullCheck) this.#lastFullCheckAt = now;
      await checkPublications(this.#deps);
      await this.#sendAlerts();
      await sendDeletionAlerts(this.#deps, this.#chat);
      // The checks write only on a change, so they can succeed while every other write fails.
      const failure = this.#deps.store.db.findWriteFailure();
      if (failure) await this.#sendStoreFailureAlert(failure);
      else this.#storeFailure = undefined;
    } catch (error) {
      if (error instanceof StoreUnavailableError) await this.#sendStoreFailureAlert(error);
      throw error;
    }
  }

  handleCommands(): Promise<void> {
    return handleChatCommands(this.#deps, this.#chat);
  }

  /** Alerts are marked after they are sent, so a crash or a lost response can repeat a message but never drop one. */
  async #sendAlerts(): Promise<void> {
    const deps = this.#deps;
    const { store, clock } = deps;
    if (store.alerts.listDue(clock.now()).length === 0) return;
    await this.#chat.runWithLease('news', async (sendGuard) => {
      const now = clock.now();
      const hasPending = store.alerts.listDue(now).some(isPendingAlert);
      const batch = store.alerts.listDue(hasPending ? now + getBatchWindowMs(deps) : now);
      const pending = batch.filter(isPendingAlert);
      if (pending.length > 0) await this.#chat.sendMessage({ text: formatAlertDigest(pending) }, sendGuard);
      await store.write((transaction) => markAlertsSent(transaction, batch));
    });
  }

  /** This alert cannot be deduplicated through the database, so each process sends its own. */
  async #sendStoreFailureAlert(error: StoreUnavailableError): Promise<void> {
    const now = getMonotonicTime(this.#deps.clock);
    this.#storeFailure ??= { since: now, isSent: false };
    if (this.#storeFailure.isSent || now - this.#storeFailure.since < STORE_FAILURE_GRACE_MS) return;
    await this.#chat.sendMessage({ text: `⚠️ Mirroring has stopped\n${error.message}` });
    this.#storeFailure.isSent = true;
  }
}

/** Runs the service on this process's timers, independently of Redis. `close` waits for a message in flight. */
export function startAlerts(deps: AlertDeps): { close(): Promise<unknown> } {
  const { chat } = deps.config.alerts;
  if (chat === undefined) return { close: async () => undefined };
  const alerts = new AlertService(deps, chat);
  const stopping = new AbortController();
  const running = Promise.all([
    runPeriodically(deps, 'alerts cannot be sent', ALERT_INTERVAL_MS, stopping.signal, () =>
      alerts.checkAndSendAlerts(),
    ),
    runPeriodically(deps, 'commands in the alerts chat cannot be handled', COMMAND_INTERVAL_MS, stopping.signal, () =>
      alerts.handleCommands(),
    ),
  ]);
  return {
    close() {
      stopping.abort();
      return running;
    },
  };
}

async function runPeriodically(
  { clock, log }: AlertDeps,
  failureMessage: string,
  intervalMs: number,
  signal: AbortSignal,
  task: () => Promise<void>,
): Promise<void> {
  for (
    let failures = 0;
    !signal.aborted;
    await clock.sleep(failures > 0 ? computeBackoffMs(failures) : intervalMs, signal)
  ) {
    try {
      await task();
      failures = 0;
    } catch (error) {
      if (++failures === 1)
        log.warn({ reason: getErrorMessage(error) }, `${failureMessage}; \`tgmirror doctor\` may show the cause`);
    }
  }
}
