import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import type { Update, User } from '@grammyjs/types';
import { FakeServer } from '../core/fake-server.ts';
import { createOkResponse, type FakeRequest, type Operation } from '../core/http-messages.ts';
import type { SandboxContext } from '../core/sandbox-context.ts';
import { createDeleteMethods, createEditMethods, createPinAndReactionMethods } from './change-methods.ts';
import { type ChatOptions, type ChatServerContext, FakeChat } from './chat.ts';
import { ChatStore } from './chats.ts';
import { type FileInput, FileStore, type StoredFile } from './files.ts';
import { Params } from './params.ts';
import { Polling, type PollingSettings } from './polling.ts';
import { createBadRequest, createLoggedOutRejection, createRejection, responseFormat } from './responses.ts';
import { createSendMethods, type Methods } from './send-methods.ts';
import { UpdateQueue } from './update-queue.ts';
import { Webhook } from './webhook.ts';

const ADMIN_RIGHTS = { can_post_messages: true, can_edit_messages: true, can_delete_messages: true };

interface UpgradeOptions extends ChatOptions {
  /** Which of `migrate_to_chat_id` and `migrate_from_chat_id` the bot receives, in order. Default: both. */
  serviceMessages?: readonly ('to' | 'from')[];
}

/** A fake Bot API server for one bot and its chats. */
export class FakeTelegram extends FakeServer {
  readonly bot: User = { id: 7_000_000_001, is_bot: true, first_name: 'Sandbox', username: 'sandbox_bot' };
  readonly token: string = `${this.bot.id}:AA${randomBytes(25).toString('base64url').slice(0, 33)}`;
  readonly settings: PollingSettings = { throttles: true, maxBatch: 100 };
  /** The bot's answer to each callback query, by the query's id. */
  readonly callbackAnswers: Map<string, { text: string | undefined; showAlert: boolean }> = new Map();
  /** Whether the token is rejected. */
  revoked = false;
  /** Set by `logOut`. While it is, every call is rejected. */
  isLoggedOut = false;

  readonly #chats = new ChatStore();
  readonly #files = new FileStore();
  readonly #queue = new UpdateQueue(this.context.now);
  readonly #polling = new Polling(this.#queue, this.settings, this.context.now);
  readonly #pendingCallbackIds = new Set<string>();
  #webhook: Webhook | undefined;
  #serial = 0;
  readonly #chatContext: ChatServerContext = {
    bot: this.bot,
    files: this.#files,
    getUnixTime: () => Math.floor(this.context.now() / 1000),
    nextSerial: () => ++this.#serial,
    push: (update) => this.push(update),
  };

  constructor(context: SandboxContext) {
    super(context, responseFormat);
    this.#addMethods('getUpdates', { getUpdates: (params) => this.#getUpdates(params) });
    this.#addMethods('getFile', { getFile: (params) => this.#files.getFile(params.getString('file_id') ?? '') });
    this.addRoute('GET /file/:token/files/:id', 'download', (request, id) => {
      this.#checkToken(request);
      return this.#files.download(id);
    });
    this.#addMethods('login', { getMe: () => this.bot });
    this.#addMethods('info', this.#createInfoMethods());
    this.#addMethods('create', createSendMethods(this.#chats, this.#files));
    this.#addMethods('edit', createEditMethods(this.#chats, this.#files));
    this.#addMethods('delete', createDeleteMethods(this.#chats, this.#chatContext.getUnixTime));
    this.#addMethods('other', { ...createPinAndReactionMethods(this.#chats), ...this.#createBotMethods() });
  }

  /** The `telegram` section of tgmirror.yaml. */
  get config(): { token: string; api_url: string } {
    return { token: this.token, api_url: this.url };
  }

  /** The number of updates that the bot has not confirmed. */
  get pendingUpdateCount(): number {
    return this.#queue.size;
  }

  /** Whether a getUpdates call is waiting for an update. */
  get isPolled(): boolean {
    return this.#polling.isWaiting;
  }

  /** The most recently set `allowed_updates`, or undefined for the default. */
  get allowedUpdates(): readonly string[] | undefined {
    return this.#queue.allowedKinds;
  }

  /** Adds a channel with the bot as an administrator. */
  addChannel(options: ChatOptions = {}): FakeChat {
    return this.#addChat('channel', -1_001_000_000_001 - this.#chats.all.length, options);
  }

  /** Adds a supergroup with the bot as an administrator. */
  addGroup(options: ChatOptions = {}): FakeChat {
    return this.#addChat('supergroup', -1_001_000_000_001 - this.#chats.all.length, options);
  }

  /** Adds a basic group with the bot as an administrator. A basic group has no username. */
  addBasicGroup(options: Omit<ChatOptions, 'username'> = {}): FakeChat {
    return this.#addChat('group', -4_000_000_001 - this.#chats.all.length, options);
  }

  /** Replaces a basic group by a new supergroup, whose message ids restart at 1, and returns the supergroup. */
  upgradeGroup(group: FakeChat, { serviceMessages = ['to', 'from'], ...options }: UpgradeOptions = {}): FakeChat {
    const supergroup = this.addGroup({ title: group.title, ...options });
    group.migratedToChatId = supergroup.id;
    for (const direction of serviceMessages) {
      if (direction === 'to') group.post({ migrate_to_chat_id: supergroup.id });
      else supergroup.post({ migrate_from_chat_id: group.id });
    }
    return supergroup;
  }

  /** Adds a user, and returns their private chat with the bot. */
  addUser(options: ChatOptions = {}): FakeChat {
    return this.#addChat('private', 5_000_001 + this.#chats.all.length, options);
  }

  /** Stores a file, to post it several times, count its downloads or make it fail. */
  addFile(input: FileInput): StoredFile {
    return this.#files.add(input);
  }

  /** Behaves like a server with `--local --dir=directory`: no size limit, absolute file paths, and no file route. */
  enableLocalMode(directory: string): void {
    this.#files.localDirectory = resolve(directory, this.token);
  }

  /** The file that a message's `file_id` names. */
  findFile(fileId: string): StoredFile | undefined {
    return this.#files.find(fileId);
  }

  /** Queues an arbitrary update, replacing its `update_id` with the next one. */
  push(fields: object): Update {
    const previousSize = this.#queue.size;
    const update = this.#queue.push(fields);
    if (this.#queue.size > previousSize) {
      if (update.callback_query) this.#pendingCallbackIds.add(update.callback_query.id);
      this.#webhook?.send(update);
      this.#polling.interrupt();
    }
    this.context.notifyChange();
    return update;
  }

  /** Drops pending updates and restarts the update ids, as Telegram does after a week without updates. */
  resetUpdateIds(firstId = 117_000_001): void {
    this.#queue.restart(firstId);
  }

  /** Sets a webhook, as another program would. An empty `url` removes it. Only loopback URLs receive requests. */
  setWebhook(url: string, secret?: string): void {
    const webhook = url ? new Webhook(url, secret, this.#queue, this.context) : undefined;
    this.#webhook?.stop();
    this.#webhook = webhook;
    if (!webhook) return;
    this.#polling.interrupt('terminated by setWebhook request');
    for (const update of this.#queue.peek(Infinity)) webhook.send(update);
  }

  protected getAccountName(): undefined {
    return undefined;
  }

  #addChat(type: FakeChat['type'], id: number, options: ChatOptions): FakeChat {
    return this.#chats.add(new FakeChat(options.id ?? id, type, options, this.#chatContext));
  }

  #getUpdates(params: Params): Promise<Update[]> {
    if (this.#webhook) {
      return this.#polling.rejectWithConflict(
        "can't use getUpdates method while webhook is active; use deleteWebhook first",
      );
    }
    this.#queue.setAllowed(params.getJson('allowed_updates'));
    return this.#polling.poll(params);
  }

  #createInfoMethods(): Methods {
    return {
      getChat: (params) => {
        const chat = this.#chats.requireChat(params);
        return (chat.username && chat.membership !== 'kicked' ? chat : this.#chats.requireJoinedChat(params)).fullInfo;
      },
      getChatMember: (params) => {
        const { membership: status, user, members } = this.#chats.requireJoinedChat(params);
        const id = params.getInteger('user_id') ?? 0;
        if (members.has(id)) return { user: { ...user, id }, status: members.get(id) };
        if (id === user.id) return { user, status: 'creator' };
        if (id !== this.bot.id) throw createBadRequest('member not found');
        return { user: this.bot, status, ...(status === 'administrator' && ADMIN_RIGHTS) };
      },
      getChatMemberCount: (params) => [this.bot, this.#chats.requireWritable(params).user].length,
      getWebhookInfo: () => ({
        url: this.#webhook?.url ?? '',
        has_custom_certificate: false,
        pending_update_count: this.pendingUpdateCount,
        allowed_updates: this.allowedUpdates,
        ...this.#webhook?.lastError,
      }),
    };
  }

  #createBotMethods(): Methods {
    const setWebhook = (params: Params): true => {
      if (params.getBoolean('drop_pending_updates')) this.#queue.restart();
      this.setWebhook(params.getString('url') ?? '', params.getString('secret_token'));
      this.#queue.setAllowed(params.getJson('allowed_updates'));
      return true;
    };
    return {
      setWebhook,
      deleteWebhook: setWebhook,
      logOut: () => {
        this.isLoggedOut = true;
        return true;
      },
      answerCallbackQuery: (params) => {
        const [id, text] = [params.getString('callback_query_id') ?? '', params.getString('text')];
        if (text && text.length > 200) throw createBadRequest('MESSAGE_TOO_LONG');
        if (!this.#pendingCallbackIds.delete(id)) {
          throw createBadRequest('query is too old and response timeout expired or query ID is invalid');
        }
        this.callbackAnswers.set(id, { text, showAlert: params.getBoolean('show_alert') });
        return true;
      },
    };
  }

  #addMethods(operation: Operation, methods: Methods): void {
    for (const [name, method] of Object.entries(methods)) {
      for (const httpMethod of ['POST', 'GET']) {
        this.addRoute(`${httpMethod} /:token/${name}`, operation, async (request) => {
          this.#checkToken(request);
          return createOkResponse({ ok: true, result: await method(Params.fromRequest(request)) });
        });
      }
    }
  }

  #checkToken({ path }: FakeRequest): void {
    if (this.revoked || !decodeURIComponent(path).includes(`/bot${this.token}/`)) throw createRejection(401);
    if (this.isLoggedOut) throw createLoggedOutRejection();
  }
}
