import { FakeServer } from '../core/fake-server.ts';
import { createOkResponse, type FakeRequest, type FakeResponse, type Operation } from '../core/http-messages.ts';
import { MediaFileStore } from '../core/media-file.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { createSnowflakeGenerator } from '../core/snowflakes.ts';
import { DiscordAccount, type DiscordMessage, type DiscordSettings } from './account.ts';
import { applyForm } from './message-form.ts';
import { createRejection, createResponseFormat } from './responses.ts';
import { toMessageJson, toWebhookJson } from './wire.ts';

const DISCORD_EPOCH = Date.UTC(2015, 0, 1);
const WEBHOOK_PATH = /\/webhooks\/([^/]+)\/([^/]+)/;
const USER_AGENT = /^DiscordBot \(\S+, \S+\)/;
const NO_CONTENT: FakeResponse = { status: 204 };

type Handler = (account: DiscordAccount, request: FakeRequest, messageId: string) => FakeResponse;

/** A fake of Discord's incoming webhooks, in API version 10. */
export class FakeDiscord extends FakeServer {
  readonly accounts: DiscordAccount[] = [];

  readonly #nextId = createSnowflakeGenerator(this.context.now, DISCORD_EPOCH, 22n);
  readonly #mediaFiles = new MediaFileStore();

  constructor(context: SandboxContext) {
    super(context, createResponseFormat(context.now));
    this.#addWebhookRoute('GET', '', 'login', (account) => {
      account.logins++;
      return createOkResponse(toWebhookJson(account));
    });
    this.#addWebhookRoute('POST', '', 'create', (account, request) => this.#createMessage(account, request));
    this.#addWebhookRoute('GET', '/messages/:id', 'read', (account, request, id) =>
      createOkResponse(toMessageJson(account, getMessage(account, request, id))),
    );
    this.#addWebhookRoute('PATCH', '/messages/:id', 'edit', (account, request, id) => {
      const previous = getMessage(account, request, id);
      const edited = { ...previous, editedAt: context.now(), editCount: previous.editCount + 1 };
      return this.#saveMessage(account, request, edited);
    });
    this.#addWebhookRoute('DELETE', '/messages/:id', 'delete', (account, request, id) => {
      account.deleteManually(getMessage(account, request, id).id);
      return NO_CONTENT;
    });
  }

  /** Adds a webhook. */
  addAccount(name = `room${this.accounts.length || ''}`, settings: Partial<DiscordSettings> = {}): DiscordAccount {
    const account = new DiscordAccount(name, this.#nextId, this.context, this.url, settings);
    this.accounts.push(account);
    return account;
  }

  protected getAccountName(request: FakeRequest): string | undefined {
    return this.#findAccount(request)?.name;
  }

  #findAccount({ path }: FakeRequest): DiscordAccount | undefined {
    const webhookId = WEBHOOK_PATH.exec(path)?.[1];
    return this.accounts.find(({ id }) => id === webhookId);
  }

  #addWebhookRoute(method: string, suffix: string, operation: Operation, handle: Handler): void {
    this.addRoute(`${method} /api/v10/webhooks/:id/:token${suffix}`, operation, (request, messageId) => {
      if (!USER_AGENT.test(request.headers['user-agent'] ?? '')) throw createRejection('userAgent');
      const account = this.#findAccount(request);
      if (!account || account.revoked) throw createRejection('unknownWebhook');
      if (WEBHOOK_PATH.exec(request.path)?.[2] !== account.token) throw createRejection('invalidToken');
      return handle(account, request, messageId);
    });
  }

  #createMessage(account: DiscordAccount, request: FakeRequest): FakeResponse {
    const channelId = getChannelId(account, request);
    if (account.settings.isForum && channelId === account.channelId) throw createRejection('threadRequired');
    const fields = { content: '', attachments: [], pings: [], editedAt: undefined, editCount: 0 };
    const message = { ...fields, id: this.#nextId(), channelId, createdAt: this.context.now() };
    const response = this.#saveMessage(account, request, message);
    const waits = /^(true|1)$/i.test(request.query.get('wait') ?? '') || Object.keys(request.fileNames).length > 0;
    return waits ? response : NO_CONTENT;
  }

  #saveMessage(account: DiscordAccount, request: FakeRequest, previous: DiscordMessage): FakeResponse {
    const context = { settings: account.settings, mediaFiles: this.#mediaFiles, nextId: this.#nextId };
    const message = { ...previous, ...applyForm(request, previous, context) };
    account.saveMessage(message);
    return createOkResponse(toMessageJson(account, message));
  }
}

function getChannelId(account: DiscordAccount, { query }: FakeRequest): string {
  const threadId = query.get('thread_id');
  if (threadId !== null && threadId !== account.threadId) throw createRejection('unknownChannel');
  return threadId ?? account.channelId;
}

function getMessage(account: DiscordAccount, request: FakeRequest, id: string): DiscordMessage {
  const message = account.messages.get(id);
  if (message?.channelId !== getChannelId(account, request)) throw createRejection('unknownMessage');
  return message;
}
