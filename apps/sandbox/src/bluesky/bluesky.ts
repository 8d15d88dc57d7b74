import { FakeServer } from '../core/fake-server.ts';
import { createOkResponse, type FakeRequest, type FakeResponse, type Operation } from '../core/http-messages.ts';
import { MediaFileStore } from '../core/media-file.ts';
import type { Quota } from '../core/quota.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { parseOrReject } from '../core/validate.ts';
import { BlueskyAccount, type BlueskySettings } from './account.ts';
import { createTid } from './identifiers.ts';
import { POST_COLLECTION, type WriteInput, writeSchema } from './lexicon.ts';
import { createInvalidRequest, createRejection, responseFormat } from './responses.ts';
import { SessionStore } from './sessions.ts';
import { VideoService } from './video-service.ts';

const SERVER_PATH = '/xrpc/com.atproto.server';
const REPO_PATH = '/xrpc/com.atproto.repo';
const VIDEO_PATH = '/xrpc/app.bsky.video';
const COMMIT_CID = `bafyrei${'a'.repeat(52)}`;

const SERVICE_TOKEN_KINDS = new Map<string, 'service' | 'limits'>([
  ['com.atproto.repo.uploadBlob', 'service'],
  ['app.bsky.video.getUploadLimits', 'limits'],
]);

const getQueryParam = (request: FakeRequest, name: string): string => request.query.get(name) ?? '';

/** A fake PDS, video service and AppView, on one origin. */
export class FakeBluesky extends FakeServer {
  readonly accounts: BlueskyAccount[] = [];

  readonly #byIdentifier = new Map<string, BlueskyAccount>();
  readonly #sessions = new SessionStore(this.context.now);
  readonly #videos = new VideoService();
  readonly #mediaFiles = new MediaFileStore();
  #lastMicros = 0;

  constructor(context: SandboxContext) {
    super(context, responseFormat);
    this.addRoute(`POST ${SERVER_PATH}.createSession`, 'login', (request) => this.#createSession(request));
    this.addRoute(`POST ${SERVER_PATH}.refreshSession`, 'refresh', (request) => this.#refreshSession(request));
    this.addRoute(`GET ${SERVER_PATH}.getSession`, 'info', (request) =>
      createOkResponse(this.#toSessionJson(this.#authenticate(request))),
    );
    this.addRoute(`GET ${SERVER_PATH}.describeServer`, 'info', () =>
      createOkResponse({ did: 'did:web:127.0.0.1', availableUserDomains: ['.test'] }),
    );
    this.addRoute(`GET ${SERVER_PATH}.getServiceAuth`, 'info', (request) => this.#getServiceAuth(request));
    this.addRoute('GET /xrpc/com.atproto.identity.resolveHandle', 'info', (request) =>
      createOkResponse({ did: this.#requireAccount(request, 'handle').did }),
    );
    this.addRoute(
      `POST ${REPO_PATH}.createRecord`,
      getWriteOperation,
      this.#withWriteQuota(3, (request) => this.#createRecord(request)),
    );
    this.addRoute(
      `POST ${REPO_PATH}.putRecord`,
      getWriteOperation,
      this.#withWriteQuota(2, (request) => this.#putRecord(...this.#parseWrite(request))),
    );
    this.addRoute(
      `POST ${REPO_PATH}.deleteRecord`,
      getWriteOperation,
      this.#withWriteQuota(1, (request) => this.#deleteRecord(request)),
    );
    this.addRoute(`GET ${REPO_PATH}.getRecord`, 'read', (request) => this.#getRecord(request));
    this.addRoute(`GET ${REPO_PATH}.listRecords`, 'read', (request) => this.#listRecords(request));
    this.addRoute(`POST ${REPO_PATH}.uploadBlob`, 'upload', (request) =>
      this.#applyQuota(this.#authenticate(request).uploadQuota, 1, () => this.#uploadBlob(request)),
    );
    this.addRoute('GET /xrpc/app.bsky.feed.getPosts', 'read', (request) => this.#getPosts(request));
    this.addRoute(`GET ${VIDEO_PATH}.getUploadLimits`, 'info', (request) =>
      this.#videos.getUploadLimits(this.#sessions.authenticate(request, 'limits').account),
    );
    this.addRoute(`POST ${VIDEO_PATH}.uploadVideo`, 'upload', (request) => this.#uploadVideo(request));
    this.addRoute(`GET ${VIDEO_PATH}.getJobStatus`, 'processing', (request) =>
      this.#videos.getJobStatus(getQueryParam(request, 'jobId')),
    );
  }

  /** Adds an account. A name without a dot gets the handle `NAME.test`. */
  addAccount(name = `sky${this.accounts.length || ''}`, settings: Partial<BlueskySettings> = {}): BlueskyAccount {
    const account = new BlueskyAccount(name, this.context, this.url, settings);
    this.accounts.push(account);
    this.#byIdentifier.set(account.handle, account).set(account.did, account);
    return account;
  }

  protected getAccountName(request: FakeRequest): string | undefined {
    const namedAccount = this.#findAccount(request.body.identifier ?? getQueryParam(request, 'repo'));
    return (
      this.#sessions.findOwner(request) ??
      namedAccount ??
      this.#videos.findOwner(getQueryParam(request, 'jobId'))
    )?.name;
  }

  #findAccount(identifier: unknown): BlueskyAccount | undefined {
    return this.#byIdentifier.get(String(identifier).toLowerCase());
  }

  #requireAccount(request: FakeRequest, name: string): BlueskyAccount {
    const account = this.#findAccount(getQueryParam(request, name));
    if (!account) throw createInvalidRequest(`Unable to resolve ${name}`);
    return account;
  }

  #authenticate(request: FakeRequest): BlueskyAccount {
    return this.#sessions.authenticate(request, 'access').account;
  }

  #withWriteQuota(
    points: number,
    handle: (request: FakeRequest) => FakeResponse,
  ): (request: FakeRequest) => FakeResponse {
    return (request) => this.#applyQuota(this.#authenticate(request).writeQuota, points, () => handle(request));
  }

  /** A PDS with rate limits disabled sends no rate-limit headers. */
  #applyQuota(quota: Quota, points: number, handle: () => FakeResponse): FakeResponse {
    if (quota.limit === Infinity) return handle();
    const rateLimit = quota.consume(this.context.now(), points);
    if (!rateLimit.granted) return responseFormat.createRateLimitResponse(rateLimit, this.context.now());
    return { ...handle(), headers: responseFormat.getRateLimitHeaders(rateLimit) };
  }

  /** The PDS proxies this method to the AppView, without merging its own newer records into the response. */
  #getPosts(request: FakeRequest): FakeResponse {
    this.#authenticate(request);
    const uris = request.query.getAll('uris');
    if (uris.length === 0 || uris.length > 25) throw createInvalidRequest('uris must have between 1 and 25 elements');
    return createOkResponse({ posts: this.accounts.flatMap((account) => account.getPostViews(uris)) });
  }

  #toSessionJson({ did, handle }: BlueskyAccount): object {
    const service = [{ id: '#atproto_pds', type: 'AtprotoPersonalDataServer', serviceEndpoint: this.url }];
    return { did, handle, active: true, didDoc: { id: did, alsoKnownAs: [`at://${handle}`], service } };
  }

  #createSession(request: FakeRequest): FakeResponse {
    const account = this.#findAccount(request.body.identifier);
    if (account) account.logins++;
    const rateLimit = account?.loginQuota.consume(this.context.now());
    if (rateLimit?.granted === false) return responseFormat.createRateLimitResponse(rateLimit, this.context.now());
    if (!account || account.revoked || account.password !== request.body.password) {
      throw createRejection(401, 'AuthenticationRequired', 'Invalid identifier or password');
    }
    return createOkResponse({ ...this.#toSessionJson(account), ...this.#sessions.createSession(account) });
  }

  #refreshSession(request: FakeRequest): FakeResponse {
    if (request.raw.length > 0) throw createInvalidRequest('A request body was provided when none was expected');
    const { account } = this.#sessions.authenticate(request, 'refresh');
    return createOkResponse({ ...this.#toSessionJson(account), ...this.#sessions.refresh(request) });
  }

  #getServiceAuth(request: FakeRequest): FakeResponse {
    const account = this.#authenticate(request);
    if (!getQueryParam(request, 'aud').startsWith('did:')) throw createInvalidRequest('aud must be a valid did');
    const lifetimeSeconds = request.query.has('exp')
      ? Number(getQueryParam(request, 'exp')) - Math.floor(this.context.now() / 1000)
      : 60;
    if (!(lifetimeSeconds > 0 && lifetimeSeconds <= 3600))
      throw createRejection(400, 'BadExpiration', 'exp must be within the next hour');
    // The PDS signs a token for any `aud` and `lxm`. Only the video service rejects one for another service.
    const kind =
      getQueryParam(request, 'aud').startsWith('did:web:127.0.0.1') &&
      SERVICE_TOKEN_KINDS.get(getQueryParam(request, 'lxm'));
    return createOkResponse({
      token: kind ? this.#sessions.issueToken(account, kind, lifetimeSeconds) : 'for.another.service',
    });
  }

  #parseWrite(request: FakeRequest): [BlueskyAccount, WriteInput] {
    const account = this.#authenticate(request);
    const write = parseOrReject(writeSchema, request.body, createInvalidRequest);
    if (this.#findAccount(write.repo) !== account)
      throw createRejection(401, 'AuthenticationRequired', 'Authentication Required');
    return [account, write];
  }

  #putRecord(account: BlueskyAccount, { collection, rkey = '', record, swapRecord }: WriteInput): FakeResponse {
    const { uri, cid, changed } = account.put(collection, rkey, record, swapRecord);
    return createOkResponse({
      uri,
      cid,
      commit: changed ? this.#createCommit() : undefined,
      validationStatus: 'valid',
    });
  }

  #createRecord(request: FakeRequest): FakeResponse {
    const [account, write] = this.#parseWrite(request);
    const rkey = write.rkey ?? this.#nextTid();
    return account.get(write.collection, rkey)
      ? responseFormat.createErrorResponse(500)
      : this.#putRecord(account, { ...write, rkey });
  }

  #deleteRecord(request: FakeRequest): FakeResponse {
    const [account, { collection, rkey = '', swapRecord }] = this.#parseWrite(request);
    return createOkResponse(account.delete(collection, rkey, swapRecord) ? { commit: this.#createCommit() } : {});
  }

  #getRecord(request: FakeRequest): FakeResponse {
    const record = this.#requireAccount(request, 'repo').get(
      getQueryParam(request, 'collection'),
      getQueryParam(request, 'rkey'),
    );
    if (!record) throw createRejection(400, 'RecordNotFound', 'Could not locate record');
    return createOkResponse(record);
  }

  #listRecords(request: FakeRequest): FakeResponse {
    const limit = Number(request.query.get('limit') ?? 50);
    if (!(limit >= 1 && limit <= 100)) throw createInvalidRequest('limit must be between 1 and 100');
    const getRecordKey = ({ uri }: { uri: string }): string => uri.slice(uri.lastIndexOf('/') + 1);
    const cursor = getQueryParam(request, 'cursor');
    const oldestFirst = getQueryParam(request, 'reverse') === 'true';
    const allRecords = this.#requireAccount(request, 'repo').listRecords(getQueryParam(request, 'collection'));
    const records = (oldestFirst ? allRecords : allRecords.reverse())
      .filter((record) => !cursor || (oldestFirst ? getRecordKey(record) > cursor : getRecordKey(record) < cursor))
      .slice(0, limit);
    return createOkResponse({ records, cursor: records.map(getRecordKey).at(-1) });
  }

  #uploadBlob(request: FakeRequest): FakeResponse {
    const account = this.#authenticate(request);
    if (!request.headers['content-type'])
      throw createInvalidRequest('Request encoding (Content-Type) required but not provided');
    if (request.raw.length > account.settings.maxBlobBytes) return responseFormat.createErrorResponse(413);
    return createOkResponse({ blob: account.blobs.add(this.#mediaFiles.store(request.raw)) });
  }

  #uploadVideo(request: FakeRequest): FakeResponse {
    const { account } = this.#sessions.authenticate(request, 'service');
    if (getQueryParam(request, 'did') !== account.did || !getQueryParam(request, 'name'))
      throw createInvalidRequest('did and name are required');
    return this.#videos.upload(account, this.#mediaFiles.store(request.raw));
  }

  #createCommit(): { cid: string; rev: string } {
    return { cid: COMMIT_CID, rev: this.#nextTid() };
  }

  #nextTid(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Math.floor(this.context.now()) * 1000);
    return createTid(this.#lastMicros);
  }
}

function getWriteOperation({ body, path }: FakeRequest): Operation {
  if (body.collection === 'app.bsky.feed.like') return 'like';
  if (body.collection === 'app.bsky.feed.repost') return 'repost';
  if (body.collection !== POST_COLLECTION) return 'metadata';
  if (path.endsWith('deleteRecord')) return 'delete';
  return typeof body.swapRecord === 'string' ? 'edit' : 'create';
}
