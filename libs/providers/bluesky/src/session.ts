import { type Outcome, type ProviderData, type SharedLogin, toSuccess } from '@tgmirror/provider-sdk';
import { getErrorName } from './failures.ts';
import { isLogin, type Login, type LoginRenewer, TOKEN_ERRORS } from './login.ts';
import type { XrpcClient, XrpcRequest } from './xrpc-client.ts';

/** The first renewal may return another worker's login, which may also have expired. */
const MAX_RENEWALS = 2;

/** Authenticated calls to the account's own server. The login stays in memory until the server rejects it. */
export class Session {
  readonly #xrpc: XrpcClient;
  readonly #sharedLogin: SharedLogin;
  readonly #renewer: LoginRenewer;
  #current?: Login;
  #pendingLogin?: Promise<Outcome<Login>>;

  constructor(xrpc: XrpcClient, shared: SharedLogin, renewer: LoginRenewer) {
    this.#xrpc = xrpc;
    this.#sharedLogin = shared;
    this.#renewer = renewer;
  }

  /** Returns the current login, or its replacement if it is `stale`. */
  async login(stale?: Login): Promise<Outcome<Login>> {
    if (this.#current && this.#current !== stale) return toSuccess(this.#current);
    this.#pendingLogin ??= this.#obtainLogin(stale).finally(() => {
      this.#pendingLogin = undefined;
    });
    return this.#pendingLogin;
  }

  /** A request that was rejected for its token had no effect, so even a write is retried with a new token. */
  async call<T>(call: XrpcRequest<T>): Promise<Outcome<T>> {
    let stale: Login | undefined;
    for (let renewalCount = 0; ; renewalCount += 1) {
      const login = await this.login(stale);
      if (login.kind !== 'done') return login;
      const result = await this.#xrpc.send(login.value.pds, login.value.accessJwt, call);
      if (!TOKEN_ERRORS.has(getErrorName(result)) || renewalCount === MAX_RENEWALS)
        return this.#xrpc.parseResponse(result, call);
      stale = login.value;
    }
  }

  async #obtainLogin(stale: ProviderData | undefined): Promise<Outcome<Login>> {
    const obtained = await this.#sharedLogin.obtain(stale, (stored) => this.#renewer.renew(stored));
    if (obtained.kind !== 'done') return obtained;
    if (!isLogin(obtained.value)) return this.#obtainLogin(obtained.value);
    this.#current = obtained.value;
    return toSuccess(obtained.value);
  }
}
