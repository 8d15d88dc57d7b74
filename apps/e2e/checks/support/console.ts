import type { BrowserContextOptions } from 'playwright-core';
import { startCommand } from '../../test/support/command.ts';
import { createOperatorPageEnvironment, PAGE_TOKEN } from '../../test/support/operator-page-environment.ts';
import {
  createTestEnvironment,
  type TestEnvironment,
  type TestEnvironmentOptions,
} from '../../test/support/test-environment.ts';
import { expectText, openTab } from './browser.ts';

/** Opens a tab that is logged in at `url`, with locators for the console's common parts. */
async function logIn(url: string, token: string, options?: BrowserContextOptions) {
  const tab = await openTab(options);
  await tab.goto(`${url}/login#token=${token}`);
  await expectText(tab.locator('#posts'), 'No posts yet');
  const dialog = tab.getByRole('dialog');

  /** Clicks `buttonName` in the open dialog, and waits until it closes. */
  async function confirmDialog(buttonName: string) {
    await dialog.getByRole('button', { name: buttonName }).click();
    await dialog.waitFor({ state: 'hidden' });
  }
  return {
    tab,
    dialog,
    attentionRegion: tab.getByRole('region', { name: 'Needs you' }),
    posts: tab.locator('#posts .post'),
    locateAccount: (provider: string) => tab.locator(`#accounts [data-provider=${provider}]`),
    openScreen: (name: string) => tab.getByRole('navigation').getByRole('link', { name }).click(),
    confirmDialog,
    /** Selects the radio button `choice` in the open dialog, and clicks `buttonName`. */
    async confirmChoice(choice: string, buttonName: string) {
      await dialog.getByRole('radio', { name: choice }).check();
      await confirmDialog(buttonName);
    },
  };
}

/** The console of an in-process daemon, whose clock the check can advance. */
export async function openConsole(options?: BrowserContextOptions, environmentOptions?: TestEnvironmentOptions) {
  const environment = await createOperatorPageEnvironment(environmentOptions);
  return { ...environment, ...(await logIn(environment.daemon.url, PAGE_TOKEN, options)) };
}

/** The console of the built `tgmirror run`. `prepare` can change the configuration before it starts. */
export async function openBuiltConsole(
  prepare?: (environment: TestEnvironment) => void,
  options?: BrowserContextOptions,
) {
  const environment = await createTestEnvironment();
  prepare?.(environment);
  const run = startCommand(environment.directory, ['run']);
  const [, url = ''] = await run.waitForOutput(/"url":"([^"]+)"/);
  return { ...environment, run, url, ...(await logIn(url, environment.config.http?.token ?? '', options)) };
}
