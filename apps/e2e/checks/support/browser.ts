import { execSync } from 'node:child_process';
import { type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { expectPoll } from '../../test/support/wait.ts';

const ACTION_TIMEOUT_MS = 60_000;

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Searches for the executables that `node infra/prepare.js tests --browser` accepts or installs. */
const findSystemChromium = (): string =>
  execSync('command -v chromium || command -v chromium-browser || command -v google-chrome').toString().trim();

/** Opens a tab in headless Chromium. A script error, a CSP violation or a request to another host fails the test. */
export async function openTab(options: BrowserContextOptions = {}): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: findSystemChromium(),
    // Also blocks Chromium's own background requests.
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, locale: 'en-GB', ...options });
  context.setDefaultTimeout(ACTION_TIMEOUT_MS);
  const violations: string[] = [];
  context.on('weberror', (error) => violations.push(String(error.error())));
  context.on('console', (message) => message.text().includes('Content Security') && violations.push(message.text()));
  context.on(
    'request',
    (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || violations.push(request.url()),
  );
  onTestFinished(async () => {
    await browser.close();
    expect(violations).toEqual([]);
  });
  return context.newPage();
}

/** Waits until the text of `element` matches `expected`. */
export const expectText = (element: Locator, expected: string | RegExp) =>
  expectPoll(async () => (await element.allTextContents()).join('\n')).toMatch(expected);

/** Returns the natural width of each image, which is 0 until it has loaded. */
export const getImageWidths = (imageLocator: Locator): Promise<number[]> =>
  imageLocator.evaluateAll((images) => images.map((image) => image.naturalWidth));

export const hasHorizontalScroll = (tab: Page): Promise<boolean> =>
  tab.evaluate('document.documentElement.scrollWidth > document.documentElement.clientWidth');
