import { randomUUID } from 'node:crypto';
import { FakeServer } from '../core/fake-server.ts';
import {
  createOkResponse,
  type FakeRequest,
  type FakeResponse,
  getBearerToken,
  type Operation,
} from '../core/http-messages.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { createSnowflakeGenerator } from '../core/snowflakes.ts';
import { MastodonAccount, type MastodonSettings } from './account.ts';
import { AttachmentStore } from './attachments.ts';
import { createDefaultLimits, type MastodonLimits, toInstanceJson } from './instance.ts';
import { getStatusPage } from './paging.ts';
import { createRejection, responseFormat } from './responses.ts';
import { StatusStore } from './statuses.ts';
import { toAccountJson, toStatusJson } from './wire.ts';

type Handler = (account: MastodonAccount, request: FakeRequest, id: string) => FakeResponse;

/** A fake Mastodon server. */
export class FakeMastodon extends FakeServer {
  readonly accounts: MastodonAccount[] = [];
  /** The limits that the server advertises and enforces. They can be changed at any time. */
  readonly limits: MastodonLimits = createDefaultLimits();

  readonly #byToken = new Map<string, MastodonAccount>();
  readonly #byId = new Map<string, MastodonAccount>();
  readonly #nextId = createSnowflakeGenerator(this.context.now, 0, 16n);
  readonly #attachments = new AttachmentStore(this.limits, this.context.now, this.#nextId);
  readonly #statuses = new StatusStore(this.limits, this.#attachments, this.context.now, this.#nextId);

  constructor(context: SandboxContext) {
    super(context, responseFormat);
    for (const version of ['v1', 'v2']) {
      this.addRoute(`GET /api/${version}/instance`, 'info', () =>
        createOkResponse(toInstanceJson(this.url, this.limits)),
      );
      this.#addScopedRoute(`POST /api/${version}/media`, 'upload', 'write:media', (account, { body }) =>
        this.#attachments.upload(account, body, version === 'v2'),
      );
    }
    const getPollingScope = (): string => (this.limits.software === 'akkoma' ? 'read:media' : 'write:media');
    this.#addScopedRoute('GET /api/v1/media/:id', 'processing', getPollingScope, (account, _request, id) =>
      this.#attachments.poll(account, id),
    );
    this.#addScopedRoute('PUT /api/v1/media/:id', 'metadata', 'write:media', (account, { body }, id) =>
      this.#attachments.updateDescription(account, id, body),
    );
    this.#addScopedRoute('GET /api/v1/accounts/verify_credentials', 'login', 'read:accounts', (account) => {
      account.logins++;
      return createOkResponse({ ...toAccountJson(account), source: { privacy: account.settings.privacy } });
    });
    this.#addWriteRoutes();
    this.#addReadRoutes();
  }

  /** Adds an account. */
  addAccount(name = `toot${this.accounts.length || ''}`, settings: Partial<MastodonSettings> = {}): MastodonAccount {
    const account = new MastodonAccount(name, this.#nextId(), this.context, this.url, settings);
    this.accounts.push(account);
    this.#byToken.set(account.token, account);
    this.#byId.set(account.id, account);
    return account;
  }

  /** Gives `account` a new access token, and revokes its old one. */
  rotateToken(account: MastodonAccount): void {
    this.#byToken.delete(account.token);
    account.token = randomUUID();
    this.#byToken.set(account.token, account);
  }

  /** Removes the uploads that no status uses, as the server does after a day. */
  purgeUploads(): void {
    this.#attachments.purge();
  }

  protected getAccountName(request: FakeRequest): string | undefined {
    return this.#byToken.get(getBearerToken(request))?.name;
  }

  #addWriteRoutes(): void {
    const statuses = this.#statuses;
    this.#addScopedRoute('POST /api/v1/statuses', 'create', 'write:statuses', (account, request) =>
      statuses.create(account, request),
    );
    this.#addScopedRoute('PUT /api/v1/statuses/:id', 'edit', 'write:statuses', (account, { body }, id) =>
      statuses.edit(account, id, body),
    );
    this.#addScopedRoute('DELETE /api/v1/statuses/:id', 'delete', 'write:statuses', (account, _request, id) => {
      const status = statuses.get(id, account);
      account.delete(status);
      return createOkResponse({ ...toStatusJson(status), text: status.text });
    });
    this.#addScopedRoute('POST /api/v1/statuses/:id/favourite', 'like', 'write:favourites', (account, _request, id) => {
      const status = statuses.get(id);
      account.likes.add(id);
      return createOkResponse({ ...toStatusJson(status), favourited: true });
    });
    this.#addScopedRoute('POST /api/v1/statuses/:id/reblog', 'repost', 'write:statuses', (account, _request, id) => {
      const reblog = toStatusJson(statuses.get(id));
      account.reposts.add(id);
      return createOkResponse({
        ...reblog,
        id: this.#nextId(),
        content: '',
        account: toAccountJson(account),
        reblogged: true,
        reblog,
      });
    });
  }

  #addReadRoutes(): void {
    this.#addScopedRoute('GET /api/v1/statuses/:id', 'read', 'read:statuses', (_account, _request, id) =>
      createOkResponse(toStatusJson(this.#statuses.get(id))),
    );
    this.#addScopedRoute('GET /api/v1/statuses/:id/source', 'read', 'read:statuses', (_account, _request, id) => {
      const { text, spoiler } = this.#statuses.get(id);
      return createOkResponse({ id, text, spoiler_text: spoiler });
    });
    this.#addScopedRoute('GET /api/v1/accounts/:id/statuses', 'read', 'read:statuses', (_account, request, id) => {
      const author = this.#byId.get(id);
      return author ? getStatusPage(author, request, this.url) : responseFormat.createErrorResponse(404);
    });
  }

  #addScopedRoute(
    pattern: string,
    operation: Operation,
    requiredScope: string | (() => string),
    handle: Handler,
  ): void {
    this.addRoute(pattern, operation, (request, id) => {
      const scope = typeof requiredScope === 'string' ? requiredScope : requiredScope();
      const acceptsProfile = scope === 'read:accounts' && this.limits.software !== 'akkoma';
      const sufficientScopes = [scope, scope.split(':')[0], ...(acceptsProfile ? ['profile'] : [])];
      const account = this.#byToken.get(getBearerToken(request));
      if (!account || account.revoked) throw createRejection(401);
      if (!account.settings.scopes.some((granted) => sufficientScopes.includes(granted))) throw createRejection(403);
      return handle(account, request, id);
    });
  }
}
