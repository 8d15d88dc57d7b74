import { AlertService } from '@tgmirror/alerts';
import { SECOND } from '@tgmirror/base';
import type { ConfigInput } from '@tgmirror/config';
import { catchUp, createAlertDeps } from '@tgmirror/operations';
import { OffsetClock } from '@tgmirror/sandbox';
import { openMirror } from './mirror.ts';
import { createTestEnvironment, type TestEnvironmentOptions } from './test-environment.ts';

/** A test environment with no worker. Alerts go to `options.chat`. Default: a private chat with `operator`. */
export async function createAlertsEnvironment(options: TestEnvironmentOptions & { chat?: string } = {}) {
  const clock = new OffsetClock();
  const environment = await createTestEnvironment({ clock, ...options });
  const { telegram } = environment.sandbox;
  const operator = telegram.addUser();

  /** Opens the same data directory as another process would, with `overrides` applied to the configuration. */
  async function openProcess(overrides: ConfigInput = {}) {
    const mirror = await openMirror({ ...environment, config: { ...environment.config, ...overrides } }, { clock });
    await mirror.runtime.mirroring.write(() => undefined);
    return { ...mirror, alerts: new AlertService(createAlertDeps(mirror.runtime), options.chat ?? operator.id) };
  }
  const primaryProcess = await openProcess();

  return {
    ...environment,
    ...primaryProcess,
    clock,
    telegram,
    operator,
    openProcess,
    /** Polls Telegram once, and publishes what is due. */
    async pollAndPublish() {
      await primaryProcess.call('poll');
      await catchUp(primaryProcess.runtime);
    },
    /** Checks for alerts in each of `processes` twice, `intervalMs` apart. Returns the texts that were sent. */
    async collectAlerts(intervalMs = 10 * SECOND, processes = [primaryProcess]): Promise<string[]> {
      const sentCount = operator.sent.length;
      const checkAlerts = () => Promise.all(processes.map(({ alerts }) => alerts.checkAndSendAlerts()));
      await checkAlerts();
      clock.advance(intervalMs);
      await checkAlerts();
      return operator.sent.slice(sentCount).map(({ text }) => text ?? '');
    },
  };
}
