import type { LoginResult } from '@tgmirror/operations';
import type { CommandInput } from '../operation-fields.ts';
import { Prompter } from '../terminal/prompter.ts';
import { waitForRedirect } from './redirect.ts';

/** Runs both steps of the `accounts.login` operation, with the user's browser authorization in between. */
export async function logInInteractively(
  callLogin: (input: CommandInput) => Promise<LoginResult>,
  input: CommandInput,
  urlOutput: NodeJS.WriteStream,
): Promise<LoginResult> {
  const started = await callLogin(input);
  if (started.status !== 'pending') return started;
  using prompter = new Prompter();
  const redirectedUrl = await waitForRedirect(prompter, {
    authorizationUrl: started.authorization_url,
    redirectUri: started.redirect_uri,
    showUrl: (url) => urlOutput.write(`${url}\n`),
  });
  return await callLogin({ ...input, redirected_url: redirectedUrl });
}
