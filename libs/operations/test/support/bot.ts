import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger, lazy } from '@tgmirror/base';
import { type ConfigInput, parseConfig } from '@tgmirror/config';
import { HttpClient } from '@tgmirror/http';
import { Ingester } from '@tgmirror/ingest';
import { HookRegistry } from '@tgmirror/polling';
import { type FakeChat, type FakeTelegram, OffsetClock, startSandbox } from '@tgmirror/sandbox';
import { openStore } from '@tgmirror/store';
import { TelegramClient, unavailableFileGateway } from '@tgmirror/telegram';
import { onTestFinished } from 'vitest';
import type { OperationContext } from '../../src/context.ts';

export interface BotFixture {
  telegram: FakeTelegram;
  channel: FakeChat;
  clock: OffsetClock;
  context: OperationContext;
  hooks: HookRegistry;
  /** The calls that mirroring received: `offer 1 via poll`, `edit 1 via feed`, `deleted 1,2`. */
  mirrorEvents: string[];
  /** Opens the same database as another process would. */
  openProcess(telegram?: ConfigInput['telegram']): Promise<OperationContext>;
  /** The parameters of each call of a Bot API method so far. */
  listCalls(method: string): Record<string, unknown>[];
  /** The channel's texts, as projected. */
  listTexts(): (string | undefined)[];
}

/** A bot in one channel of a fake Bot API, with a real store and ingester. It is closed when the test finishes. */
export async function createBotFixture(settings?: ConfigInput['telegram']): Promise<BotFixture> {
  const clock = new OffsetClock();
  const sandbox = await startSandbox({ clock });
  const directory = await mkdtemp(join(tmpdir(), 'tgmirror-bot-'));
  const http = new HttpClient();
  const hooks = new HookRegistry();
  const mirrorEvents: string[] = [];
  const contexts: OperationContext[] = [];
  const { telegram } = sandbox;
  telegram.settings.throttles = false;
  onTestFinished(async () => {
    await Promise.all([http.close(), sandbox.close(), ...contexts.map(({ store }) => store.close())]);
    await rm(directory, { recursive: true });
  });

  async function openProcess(overrides?: ConfigInput['telegram']): Promise<OperationContext> {
    const input = { telegram: { ...telegram.config, ...overrides }, media: { storage_mode: 'skip' } };
    const config = parseConfig(input, { baseDir: directory });
    const store = await openStore({ path: join(directory, 'test.db'), clock });
    const base = { config, clock, store, log: createLogger('silent'), owner: `process-${contexts.length}` };
    const ingester = new Ingester({
      ...base,
      files: unavailableFileGateway,
      planner: {
        isRouted: () => true,
        planMessage: (_transaction, { message, isEdit, request: { via } }) =>
          mirrorEvents.push(`${isEdit ? 'edit' : 'offer'} ${message.message_id} via ${via}`),
      },
    });
    const handleDeletedMessages = async (_chatId: number, ids: number[]): Promise<unknown> =>
      mirrorEvents.push(`deleted ${ids}`);
    const context: OperationContext = {
      ...base,
      ingester,
      getTelegramClient: lazy(
        () => new TelegramClient({ token: config.telegram.token ?? '', apiUrl: telegram.url, http, clock }),
      ),
      getHooks: async () => hooks,
      mirroring: {
        handleDeletedMessages,
        usernameResolver: { resolveOnce: async () => undefined },
      } as unknown as OperationContext['mirroring'],
    };
    contexts.push(context);
    return context;
  }

  const context = await openProcess(settings);
  const channel = telegram.addChannel({ username: 'news' });
  return {
    telegram,
    channel,
    clock,
    context,
    hooks,
    mirrorEvents,
    openProcess,
    listCalls: (method) => telegram.requests.filter(({ path }) => path.endsWith(`/${method}`)).map(({ body }) => body),
    listTexts: () =>
      context.store.telegram.messages
        .listRange(channel.id, { limit: 1000 })
        .map((message) => message.text ?? message.caption),
  };
}
