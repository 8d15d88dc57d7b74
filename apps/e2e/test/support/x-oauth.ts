import type { RunningCommand } from './command.ts';
import { listRequests } from './networks.ts';
import type { TestEnvironment } from './test-environment.ts';

/**
 * Makes `bird` an account of a new app: X rejects OAuth 1.0a, and the configuration has only the client credentials.
 */
export function useOAuth2Only({ bird, config, saveConfig }: TestEnvironment) {
  const { provider, url, client_id, client_secret } = bird.config;
  bird.settings.acceptsOAuth1 = false;
  Object.assign(config.accounts ?? {}, { bird: { provider, url, client_id, client_secret } });
  saveConfig();
}

/** Requests the consent page as a browser would. Returns the redirect URL. */
export async function requestAuthorization(authorizationUrl: string): Promise<string> {
  const response = await fetch(authorizationUrl, { redirect: 'manual' });
  return response.headers.get('location') ?? '';
}

export async function waitForAuthorizationUrl(command: RunningCommand): Promise<string> {
  return (await command.waitForOutput(/(http\S+oauth2\/authorize\S+)\n/))[1] ?? '';
}

/** Completes the login of `command` by writing the redirect URL, and then `laterInput`, to its standard input. */
export async function pasteRedirect(command: RunningCommand, laterInput = '') {
  command.child.stdin.end(`${await requestAuthorization(await waitForAuthorizationUrl(command))}\n${laterInput}`);
  return command.exited;
}

/** Runs both steps of the `accounts.login` operation. */
export async function logIn({ call }, account = 'bird', options = {}) {
  const started = await call('accounts.login', { account });
  return call('accounts.login', {
    account,
    redirected_url: await requestAuthorization(started.authorization_url),
    ...options,
  });
}

export const listRefreshes = ({ sandbox }: Pick<TestEnvironment, 'sandbox'>) => listRequests(sandbox.x, 'refresh');
