import { toIsoTime, UserError } from '@tgmirror/base';
import { getLoginKey } from '@tgmirror/config';
import { type Grant, type OAuthClient, type PendingLogin, sanitizeServerMessage } from '@tgmirror/provider-sdk';
import { getAccountConfig } from '@tgmirror/publisher';
import type { OperationContext } from '../context.ts';
import type { LoginResult } from '../contracts/accounts.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { unwrapProviderOutcome } from './provider-outcome.ts';

export async function loginAccount(
  context: OperationContext,
  { account, redirected_url, replace }: ParsedInput<'accounts.login'>,
): Promise<LoginResult> {
  const { pendingLogins } = context.mirroring;
  const client = await getOAuthClient(context, account);
  if (redirected_url === undefined) {
    const login = client.beginLogin();
    pendingLogins.set(account, login);
    return { account, status: 'pending', authorization_url: login.authorizationUrl, redirect_uri: login.redirectUri };
  }
  const login = pendingLogins.get(account);
  if (!login) throw new UserError('conflict', `No login of ${account} is pending in this process. Start one first.`);
  const grant = await completeLogin(login, redirected_url);
  pendingLogins.delete(account);
  await saveGrant(context, account, grant, replace);
  return { account, status: 'logged_in', handle: grant.identity.handle };
}

export async function getAccountToken(
  context: OperationContext,
  { account }: ParsedInput<'accounts.token'>,
): Promise<OperationResult<'accounts.token'>> {
  const { token, expiresAt } = unwrapProviderOutcome(await (await getOAuthClient(context, account)).getAccessToken());
  return { account, access_token: token, expires_at: toIsoTime(expiresAt) };
}

async function getOAuthClient({ mirroring }: OperationContext, name: string): Promise<OAuthClient> {
  const { oauth } = (await mirroring.publishers.get(name)).provider;
  if (oauth) return oauth;
  throw new UserError('config', `account: ${name} does not use OAuth 2.0. That requires an account with a client_id.`);
}

/** Checks that `redirectedUrl` is the response to `login`, and redeems its code. */
export async function completeLogin(login: PendingLogin, redirectedUrl: string): Promise<Grant> {
  const query = URL.parse(redirectedUrl.trim().replace(/^['"]|['"]$/g, ''), login.redirectUri)?.searchParams;
  if (query?.get('state') !== login.state) {
    const advice = `Paste the whole URL from the browser's address bar; it starts with ${login.redirectUri}?`;
    throw new UserError('invalid', `The URL does not have the state parameter of this login. ${advice}`);
  }
  const code = query.get('code');
  if (!code)
    throw new UserError(
      'refused',
      `The app was not authorized (${sanitizeServerMessage(query.get('error') ?? 'no code')}).`,
    );
  return unwrapProviderOutcome(await login.complete(code));
}

/**
 * Stores the grant of a new login, and ends a pause that the network caused. A browser is often signed in as a
 * different user than intended, so a grant for a different user than the account's is rejected unless `replace` is set.
 */
export async function saveGrant(context: OperationContext, name: string, grant: Grant, replace = false): Promise<void> {
  const { accounts, logins } = context.store.social;
  const configured = context.config.accounts;
  const getKey = (account: string, label = account): string =>
    getLoginKey(getAccountConfig(configured, account), label);
  const findUserId = (account: string): string | undefined =>
    logins.findGrant(getKey(account))?.identity.id ?? accounts.findByName(account)?.remoteId ?? undefined;
  const { id, handle } = grant.identity;

  const owner = await context.mirroring.write((transaction) => {
    // The network keeps one grant for each user and app, so this login has invalidated any other name's.
    const sameApp = Object.keys(configured).filter((other) => getKey(other, name) === getKey(name));
    const sameUser = sameApp.filter((other) => findUserId(other) === id);
    const isAccepted = sameUser.includes(name) || (sameUser.length === 0 && (replace || !findUserId(name)));
    const target = isAccepted ? name : sameUser[0];
    if (target === undefined) return undefined;
    transaction.social.logins.replaceGrant(getKey(target), grant);
    const account = accounts.findByName(target);
    if (account?.pausedBy === 'network') transaction.social.accounts.resume(account.id);
    if (account) context.mirroring.planner.scheduler.schedule(transaction, account.id);
    return target;
  });
  if (owner === name) return;
  const problem = owner
    ? `which is already the account ${owner}`
    : `but ${name} belongs to another user (add --replace to move it)`;
  const advice = `Sign the browser in as the intended user, then run \`tgmirror accounts login ${name}\` again.`;
  throw new UserError('conflict', `The browser authorized @${handle}, ${problem}. ${advice}`);
}
