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
import { XAccount, type XApp, type XSettings } from './account.ts';
import { getOAuth1Token, hasValidSignature } from './oauth1.ts';
import { AuthorizationServer } from './oauth2.ts';
import {
  createCreditsDepleted,
  createInvalidRequest,
  createNotFoundBody,
  createRejection,
  rejectOverWriteLimit,
  responseFormat,
} from './responses.ts';
import { TweetStore } from './tweets.ts';
import { UploadStore } from './uploads.ts';
import { getTimelinePage } from './user-timeline.ts';
import { parseRequestedFields, toTweetJson } from './wire.ts';

const SNOWFLAKE_EPOCH = 1_288_834_974_657;

type Handler = (account: XAccount, request: FakeRequest, id: string) => FakeResponse;

const getPostOperation = ({ body }: FakeRequest): Operation => (body.edit_options ? 'edit' : 'create');

const POST_WRITE_PATH = /^\/2\/(tweets|users\/\d+\/retweets)/;

/** The OAuth 2.0 scopes that an endpoint requires. */
function getRequiredScopes({ method, path }: FakeRequest): string[] {
  if (path.startsWith('/2/media/')) return ['media'];
  const writeScopes = path.endsWith('/likes') ? ['like.write'] : ['tweet.write'];
  return ['tweet.read', 'users.read', ...(method === 'GET' ? [] : writeScopes)];
}

/** A fake X API v2 server, with OAuth 2.0 and OAuth 1.0a. */
export class FakeX extends FakeServer {
  readonly accounts: XAccount[] = [];

  readonly #byToken = new Map<string, XAccount>();
  readonly #byId = new Map<string, XAccount>();
  readonly #nextId = createSnowflakeGenerator(this.context.now, SNOWFLAKE_EPOCH, 22n);
  readonly #uploads = new UploadStore(this.context.now, this.#nextId);
  readonly #tweets = new TweetStore(this.#uploads, this.context.now, this.#nextId);
  readonly #authorization = new AuthorizationServer(this.context.now, (token) => this.#byToken.get(token));

  constructor(context: SandboxContext) {
    super(context, responseFormat);
    this.addRoute('GET /i/oauth2/authorize', 'login', (request) => this.#authorization.authorize(request));
    this.addRoute(
      'POST /2/oauth2/token',
      ({ body }) => (body.grant_type === 'refresh_token' ? 'refresh' : 'login'),
      (request) => this.#authorization.issueTokens(request),
    );
    this.#addPostRoutes();
    this.#addUserRoutes();
    this.#addMediaRoutes();
  }

  /** Adds an account, with Premium by default, and signs it in to `app` (default: a new app). */
  addAccount(
    name = `bird${this.accounts.length || ''}`,
    settings: Partial<XSettings> = {},
    app: XApp = { clientId: randomUUID(), clientSecret: randomUUID(), signedIn: undefined },
  ): XAccount {
    const account = new XAccount(name, this.#nextId(), this.context, this.url, app, settings);
    app.signedIn = account;
    this.#authorization.apps.set(app.clientId, app);
    this.accounts.push(account);
    this.#byToken.set(account.oauth1Keys.access_token, account);
    this.#byId.set(account.id, account);
    return account;
  }

  /** Expires every media id, as X does after a day. */
  expireUploads(): void {
    this.#uploads.expire();
  }

  protected getAccountName(request: FakeRequest): string | undefined {
    const { refresh_token, subject_token = getOAuth1Token(request) } = request.body;
    const grant = this.#authorization.findGrant(refresh_token ?? getBearerToken(request));
    return (grant?.account ?? this.#byToken.get(String(subject_token)))?.name;
  }

  #addPostRoutes(): void {
    this.#addAuthenticatedRoute('POST /2/tweets', getPostOperation, (account, { body }) =>
      this.#tweets.create(account, body),
    );
    this.#addAuthenticatedRoute('DELETE /2/tweets/:id', 'delete', (account, _request, id) =>
      this.#tweets.delete(account, id),
    );
    this.#addAuthenticatedRoute('GET /2/tweets/:id', 'read', (_account, { query }, id) => {
      const tweet = this.#tweets.find(id);
      return createOkResponse(
        tweet ? { data: toTweetJson(tweet, parseRequestedFields(query)) } : createNotFoundBody(id),
      );
    });
  }

  #addUserRoutes(): void {
    this.#addAuthenticatedRoute('GET /2/users/me', 'login', (account, { query }) => {
      account.logins++;
      const { id, name, settings } = account;
      const isRequested = query.get('user.fields')?.includes('subscription_type');
      const subscription = isRequested && { subscription_type: settings.premium ? 'Premium' : 'None' };
      return createOkResponse({ data: { id, name, username: name, ...subscription } });
    });
    this.#addAuthenticatedRoute('GET /2/users/:id/tweets', 'read', (_account, { query }, id) => {
      const author = this.#byId.get(id);
      return author ? getTimelinePage(author, query, this.context.now()) : createOkResponse(createNotFoundBody(id));
    });
    this.#addAuthenticatedRoute('POST /2/users/:id/likes', 'like', (account, request, id) => {
      account.likes.add(this.#requireTargetId(account, request, id));
      return createOkResponse({ data: { liked: true } });
    });
    this.#addAuthenticatedRoute('POST /2/users/:id/retweets', 'repost', (account, request, id) => {
      account.reposts.add(this.#requireTargetId(account, request, id));
      return createOkResponse({ data: { retweeted: true } });
    });
  }

  #addMediaRoutes(): void {
    const uploads = this.#uploads;
    this.#addAuthenticatedRoute('POST /2/media/upload', 'upload', (account, { body }) =>
      uploads.uploadSimple(account, body),
    );
    this.#addAuthenticatedRoute('POST /2/media/upload/initialize', 'upload', (account, { body }) =>
      uploads.initialize(account, body),
    );
    this.#addAuthenticatedRoute('POST /2/media/upload/:id/append', 'upload', (account, { body }, id) =>
      uploads.append(account, id, body),
    );
    this.#addAuthenticatedRoute('POST /2/media/upload/:id/finalize', 'upload', (account, _request, id) =>
      uploads.finalize(account, id),
    );
    this.#addAuthenticatedRoute('POST /2/media/metadata', 'metadata', (account, { body }) =>
      uploads.setMetadata(account, body),
    );
    this.#addAuthenticatedRoute('GET /2/media/upload', 'processing', (account, { query }) =>
      uploads.getStatus(account, query.get('media_id') ?? ''),
    );
  }

  /** Returns the id of the post that a like or repost targets. */
  #requireTargetId(account: XAccount, { body }: FakeRequest, userId: string): string {
    if (userId !== account.id) throw createInvalidRequest('The id must be that of the authenticating user.');
    const tweet = typeof body.tweet_id === 'string' && this.#tweets.find(body.tweet_id);
    if (!tweet) throw createInvalidRequest('This tweet cannot be found.');
    return tweet.id;
  }

  #addAuthenticatedRoute(pattern: string, operation: Operation | typeof getPostOperation, handle: Handler): void {
    this.addRoute(pattern, operation, (request, id) => {
      const grant = this.#authorization.authenticate(getBearerToken(request));
      const account = grant?.account ?? this.#authenticateOAuth1(request);
      if (!account || account.revoked) throw createRejection(401);
      const { allowsClientIp, credit, readOnly, writeLimitStatus } = account.settings;
      if (!allowsClientIp)
        throw createRejection(403, 'client IP not allowed: 127.0.0.1', 'not-authorized-for-resource');
      const missingScopes = getRequiredScopes(request).filter((scope) => grant && !grant.scopes.includes(scope));
      if (missingScopes.length > 0) {
        throw createRejection(403, 'Missing OAuth2 Scopes', 'missing-scopes', { missing_scopes: missingScopes });
      }
      if (credit <= 0) throw createCreditsDepleted();
      if (request.method !== 'GET') {
        if (readOnly && !grant) {
          throw createRejection(
            403,
            'Your client app lacks the oauth1 app permissions for this endpoint.',
            'oauth1-permissions',
          );
        }
        if (writeLimitStatus && POST_WRITE_PATH.test(request.path))
          throw rejectOverWriteLimit(writeLimitStatus, this.context.now());
      }
      const response = handle(account, request, id);
      return grant ? response : { ...response, headers: { 'x-access-level': readOnly ? 'read' : 'read-write' } };
    });
  }

  #authenticateOAuth1(request: FakeRequest): XAccount | undefined {
    const account = this.#byToken.get(getOAuth1Token(request));
    const isAccepted =
      account?.settings.acceptsOAuth1 && hasValidSignature(request, account.oauth1Keys, this.context.now());
    return isAccepted ? account : undefined;
  }
}
