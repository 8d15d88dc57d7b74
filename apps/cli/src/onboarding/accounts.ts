import { UserError } from '@tgmirror/base';
import { type AccountConfig, type ProviderDescriptor, type ProviderName, parseAccount } from '@tgmirror/config';
import { checkAccount } from '@tgmirror/diagnostics';
import { completeLogin } from '@tgmirror/operations';
import type { Grant, OAuthClient } from '@tgmirror/provider-sdk';
import { type AccountAnswers, createMemoryLogin } from '@tgmirror/provider-sdk';
import { type BaseRuntime, createProvider, PROVIDERS } from '@tgmirror/runtime';
import { waitForRedirect } from '../login/redirect.ts';
import type { Prompter } from '../terminal/prompter.ts';

/** The values of the `--PROVIDER-url` options. */
export type ProviderUrls = Partial<Record<ProviderName, string>>;

export interface NewAccount extends AccountAnswers {
  name: string;
  provider: ProviderName;
  remoteId: string;
  /** From a browser login. It is stored once the configuration is written. */
  grant?: Grant;
}

/** Prompts for accounts until the user adds no more. An account that fails verification is omitted. */
export async function promptForAccounts(
  prompter: Prompter,
  runtime: BaseRuntime,
  providerUrls: ProviderUrls,
): Promise<NewAccount[]> {
  prompter.print('', '3. The accounts to mirror to');
  const accounts: NewAccount[] = [];
  for (;;) {
    const hasAccount = accounts.length > 0;
    const answer = await prompter.promptText(
      `Add an account (${PROVIDERS.names.join(', ')}${hasAccount ? '; empty to continue' : ''})`,
    );
    const provider = PROVIDERS.names.find((name) => name === answer.toLowerCase());
    if (!provider && hasAccount && /^(|n|no|done)$/i.test(answer)) return accounts;
    if (!provider) {
      prompter.printError(`Enter one of: ${PROVIDERS.names.join(', ')}.`);
      continue;
    }
    const definition = PROVIDERS.get(provider);
    const { label, credentialsAdvice, setup } = definition;
    prompter.print(credentialsAdvice);
    const answers = await setup.promptAccount(prompter, providerUrls[provider]);
    const providerAccounts = accounts.filter((account) => account.provider === provider);
    const name = providerAccounts.length > 0 ? `${provider}_${providerAccounts.length + 1}` : provider;
    const verifiedAccount = await verifyAccount(prompter, runtime, definition, { ...answers, name, provider });
    const duplicate = providerAccounts.find(({ remoteId }) => remoteId === verifiedAccount?.remoteId);
    if (!verifiedAccount) prompter.print(`  The ${label} account was not added.`);
    else if (!duplicate) accounts.push(verifiedAccount);
    else {
      prompter.printError('This account has already been added.');
      // The second login has invalidated the first one's grant.
      if (verifiedAccount.grant) Object.assign(duplicate, verifiedAccount, { name: duplicate.name });
    }
  }
}

/** Whether the account's owner logs in through a browser. */
export async function needsLogin({ http, clock }: BaseRuntime, name: string, account: AccountConfig): Promise<boolean> {
  return (
    (await createProvider(account, { http, clock, login: createMemoryLogin(), accountName: name })).oauth !== undefined
  );
}

/** Logs in, and returns the account if its credentials allow publishing. */
export async function verifyAccount(
  prompter: Prompter,
  { http, clock }: BaseRuntime,
  definition: ProviderDescriptor,
  answers: Omit<NewAccount, 'remoteId'>,
): Promise<NewAccount | undefined> {
  const { name, provider, settings, secrets } = answers;
  const account = parseAccount(definition, { provider, ...settings, ...secrets });
  if (!account) return prompter.printError('A required value is missing or invalid.');
  const openProvider = (grant?: Grant): ReturnType<typeof createProvider> =>
    createProvider(account, { http, clock, login: createMemoryLogin(grant), accountName: name });

  const { oauth } = await openProvider();
  const grant = oauth && (await logIn(prompter, oauth));
  if (oauth && !grant) return undefined;
  const { finding, value } = await checkAccount(provider, definition, await openProvider(grant));
  // `credentialsAdvice` was printed before the prompts, so it is not repeated.
  prompter.printCheck({ finding: finding.fix === definition.credentialsAdvice ? { ...finding, fix: null } : finding });
  return value && { ...answers, remoteId: value.id, grant };
}

async function logIn(prompter: Prompter, client: OAuthClient): Promise<Grant | undefined> {
  const login = client.beginLogin();
  try {
    const redirectedUrl = await waitForRedirect(prompter, {
      ...login,
      showUrl: (url) => prompter.print(url),
      acceptsLine: (line) => line.includes('state='),
    });
    return await completeLogin(login, redirectedUrl);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return prompter.printError(error.message);
  }
}
