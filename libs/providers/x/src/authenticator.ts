import { randomUUID } from 'node:crypto';
import type { Clock } from '@tgmirror/base';
import { type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import { OAUTH1_END_DATE, type OAuth1Keys } from './account-schema.ts';
import { type SignableRequest, signRequest } from './oauth1.ts';

/** The source of one account's `Authorization` headers. */
export interface Authenticator {
  /** The advice for the operator when X rejects these credentials. */
  readonly advice: string;
  getHeader(request: SignableRequest): Promise<Outcome<string>>;
  /** The replacement for a header that X rejected. Absent for credentials that cannot be renewed. */
  renewHeader?(rejectedHeader: string): Promise<Outcome<string>> | undefined;
}

export const createOAuth1Authenticator = (keys: OAuth1Keys, clock: Clock): Authenticator => ({
  advice:
    "Check api_key, api_secret, access_token and access_secret, and this machine's clock. " +
    `X accepts these keys only until ${OAUTH1_END_DATE}; after that, set client_id and run \`tgmirror accounts login\``,
  getHeader: async (request) => toSuccess(signRequest(request, keys, randomUUID(), clock.now())),
});

export const createBearerAuthenticator = (accessToken: string, advice: string): Authenticator => ({
  advice,
  getHeader: async () => toSuccess(`Bearer ${accessToken}`),
});
