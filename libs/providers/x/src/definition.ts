import type { ProviderDefinition } from '@tgmirror/provider-sdk';
import {
  accountSchema,
  DEFAULT_REDIRECT_URI,
  getOAuth1Keys,
  OAUTH1_END_DATE,
  OAUTH1_KEYS,
  type XAccount,
} from './account-schema.ts';
import { capabilities } from './capabilities.ts';
import { setup } from './setup.ts';

export const xDefinition = {
  name: 'x',
  label: 'X',
  color: { light: '#364152', dark: '#c3ccd9' },
  accountSchema,
  secretKeys: [...OAUTH1_KEYS, 'client_secret', 'oauth2_access_token'],
  credentialsAdvice:
    'At console.x.com, buy credit and create an app. In its authentication settings enable OAuth 2.0, with the ' +
    `callback URL ${DEFAULT_REDIRECT_URI}. Its Client ID and Client Secret are under "Keys and tokens".`,
  capabilities,
  // An OAuth 2.0 client can serve many users, so without OAuth 1.0a keys only the account name distinguishes them.
  getUserSelector: (account, accountName) =>
    account.client_id ? [account.client_id, getOAuth1Keys(account) ?? accountName] : undefined,
  // A grant outlives a new client secret and the removal of the OAuth 1.0a keys.
  getLoginSelector: ({ client_id }, accountName) => (client_id ? [client_id, accountName] : undefined),
  getNotice: getOAuth1Notice,
  setup,
  load: () => import('./provider.ts'),
} satisfies ProviderDefinition<XAccount>;

function getOAuth1Notice(account: XAccount, hasGrant: boolean): string | undefined {
  if (hasGrant || !getOAuth1Keys(account)) return undefined;
  if (account.client_id) {
    return `The account's OAuth 1.0a keys end on ${OAUTH1_END_DATE}, and are not exchanged yet. \`tgmirror doctor\` checks client_id.`;
  }
  return (
    `X accepts its OAuth 1.0a keys only until ${OAUTH1_END_DATE}. Before then, add the app's OAuth 2.0 client_id ` +
    '(and client_secret) to the account and reload: tgmirror exchanges the keys, with no login.'
  );
}
