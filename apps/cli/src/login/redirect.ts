import { once } from 'node:events';
import { createServer } from 'node:http';
import { getErrorMessage, MINUTE, UserError } from '@tgmirror/base';
import type { Prompter } from '../terminal/prompter.ts';

const LOGIN_TIMEOUT_MS = 15 * MINUTE;

export interface RedirectOptions {
  authorizationUrl: string;
  redirectUri: string;
  /** Displays `authorizationUrl`. Called once the callback is listening. */
  showUrl(url: string): void;
  /** Whether a piped line is meant for this prompt. Default: any line that is not empty. */
  acceptsLine?(line: string): boolean;
}

/** Resolves to the URL that the consent page redirects to: from the browser on this host, or pasted on standard input. */
export async function waitForRedirect(prompter: Prompter, options: RedirectOptions): Promise<string> {
  const { authorizationUrl, redirectUri, showUrl, acceptsLine } = options;
  const redirect = Promise.withResolvers<string>();
  await using cleanup = new AsyncDisposableStack();

  const state = new URL(authorizationUrl).searchParams.get('state');
  const listenError = await listenForCallback(new URL(redirectUri), state, redirect.resolve, cleanup);
  prompter.print('Open this URL in a browser that is signed in as the account, and authorize the app:');
  showUrl(authorizationUrl);
  prompter.print(
    listenError
      ? `tgmirror cannot listen on ${redirectUri} (${listenError}), so the browser will end on an error page.`
      : `A browser on another computer ends on an error page at ${redirectUri}.`,
    "Paste that page's URL here within 30 seconds of authorizing.",
  );

  const prompt = cleanup.adopt(new AbortController(), (controller) => controller.abort());
  void prompter.promptOptional('Redirected URL', prompt.signal, acceptsLine).then((line) => {
    if (line) redirect.resolve(line);
    else if (listenError) redirect.reject(new UserError('invalid', 'Standard input ended without the redirected URL.'));
  });
  const timeoutError = new UserError(
    'unavailable',
    `No login redirect was received within ${LOGIN_TIMEOUT_MS / MINUTE} minutes.`,
  );
  cleanup.use(setTimeout(redirect.reject, LOGIN_TIMEOUT_MS, timeoutError));
  return await redirect.promise;
}

/** Resolves to the reason if listening fails. Any page can request the port, so only `state` ends the wait. */
async function listenForCallback(
  callback: URL,
  state: string | null,
  onRedirect: (url: string) => void,
  cleanup: AsyncDisposableStack,
): Promise<string | undefined> {
  if (callback.protocol !== 'http:' || callback.hostname !== '127.0.0.1') return 'it is not an http://127.0.0.1 URL';
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? '', callback.href);
    const isRedirect = url?.searchParams.get('state') === state;
    response.writeHead(isRedirect ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    if (!isRedirect) response.end('This request is not the redirect of the pending login.');
    else response.end('tgmirror has received the response. The terminal shows the result.', () => onRedirect(url.href));
  });
  cleanup.defer(() => server.close().closeAllConnections());
  server.listen(Number(callback.port || 80), callback.hostname);
  return once(server, 'listening').then(() => undefined, getErrorMessage);
}
