import { type Failure, mapSuccess, type Outcome, type ProviderData } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { BlueskyAccount } from './account-schema.ts';
import { getErrorName } from './failures.ts';
import { normalizeHandle } from './record-location.ts';
import type { XrpcClient, XrpcRequest } from './xrpc-client.ts';

const credentialsSchema = z.object({
  did: z.string(),
  handle: z.string(),
  accessJwt: z.string(),
  refreshJwt: z.string(),
});

const didDocSchema = z.object({ service: z.array(z.object({ id: z.string(), serviceEndpoint: z.unknown() })) });

const sessionSchema = credentialsSchema.extend({ didDoc: didDocSchema.optional().catch(undefined) });

const storedLoginSchema = credentialsSchema.extend({ pds: z.string() });

/** The state that an account's workers share: its tokens, and the URL of its PDS. */
export type Login = z.output<typeof storedLoginSchema>;

export const isLogin = (value: ProviderData | undefined): value is Login => storedLoginSchema.safeParse(value).success;

const REFRESH_REQUEST: XrpcRequest<z.output<typeof sessionSchema>> = {
  method: 'POST',
  nsid: 'com.atproto.server.refreshSession',
  intent: 'read',
  schema: sessionSchema,
};

/** The errors that indicate an unusable token. */
export const TOKEN_ERRORS: ReadonlySet<string | undefined> = new Set(['ExpiredToken', 'InvalidToken', 'AuthMissing']);

/** The errors that require a different password. */
const PASSWORD_ERRORS: ReadonlySet<string | undefined> = new Set(['AuthenticationRequired', 'AuthFactorTokenRequired']);

/** Renews a login, using the password only as a last resort: a few dozen password logins lock the account. */
export class LoginRenewer {
  readonly #account: BlueskyAccount;
  readonly #xrpc: XrpcClient;
  #passwordFailure?: Failure;

  constructor(account: BlueskyAccount, xrpc: XrpcClient) {
    this.#account = account;
    this.#xrpc = xrpc;
  }

  async renew(stored: ProviderData | undefined): Promise<Outcome<Login>> {
    if (!isLogin(stored)) return this.#logIn();
    const result = await this.#xrpc.send(this.#account.url, stored.refreshJwt, REFRESH_REQUEST);
    const error = getErrorName(result);
    if (TOKEN_ERRORS.has(error) || PASSWORD_ERRORS.has(error)) return this.#logIn();
    return this.#toLogin(this.#xrpc.parseResponse(result, REFRESH_REQUEST), stored.pds);
  }

  async #logIn(): Promise<Outcome<Login>> {
    if (this.#passwordFailure) return this.#passwordFailure;
    const { url, identifier, password } = this.#account;
    const json = { identifier: normalizeHandle(identifier), password };
    const call = { ...REFRESH_REQUEST, nsid: 'com.atproto.server.createSession', json };
    const result = await this.#xrpc.send(url, undefined, call);
    const login = this.#toLogin(this.#xrpc.parseResponse(result, call), url);
    if (login.kind !== 'done' && PASSWORD_ERRORS.has(getErrorName(result))) this.#passwordFailure = login;
    return login;
  }

  #toLogin(outcome: Outcome<z.output<typeof sessionSchema>>, knownPds: string): Outcome<Login> {
    // A rejected login is an account failure, and must not fail the post that triggered it.
    if (outcome.kind === 'refused') return { kind: 'operator', reason: `Could not log in: ${outcome.reason}` };
    return mapSuccess(outcome, ({ didDoc, ...rest }) => ({
      ...rest,
      pds: findPdsUrl(didDoc, this.#account.url) ?? knownPds,
    }));
  }
}

/** The PDS origin in `document`, unless it would downgrade the protocol of `service` from HTTPS. */
function findPdsUrl(document: z.output<typeof didDocSchema> | undefined, service: string): string | undefined {
  const endpoint = document?.service.find(({ id }) => id.endsWith('#atproto_pds'))?.serviceEndpoint;
  if (typeof endpoint !== 'string' || !URL.canParse(endpoint)) return undefined;
  const { protocol, origin } = new URL(endpoint);
  return protocol === 'https:' || protocol === new URL(service).protocol ? origin : undefined;
}
