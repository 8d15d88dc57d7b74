import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { HttpClient } from '@tgmirror/http';
import { type Sandbox, type StoredFile, startSandbox } from '@tgmirror/sandbox';
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  BotApiFileGateway,
  type Download,
  MAX_DOWNLOAD_BYTES,
  TelegramClient,
  Upload,
  unavailableFileGateway,
  unwrapTelegramOutcome,
} from '../src/index.ts';

const NOW = 1_800_000_000_000;
const clock = { now: () => NOW, sleep: async () => {} };
let sandbox: Sandbox;
let http: HttpClient;
let client: TelegramClient;

beforeEach(async () => {
  sandbox = await startSandbox({ clock });
  http = new HttpClient();
  client = new TelegramClient({ token: sandbox.telegram.token, apiUrl: sandbox.telegram.url, http, clock });
});
afterEach(() => Promise.all([http.close(), sandbox.close()]));

const respondOnce = (status: number, body: unknown): unknown =>
  sandbox.telegram.faults.once({}, { kind: 'status', status, body });

describe('TelegramClient', () => {
  it('distinguishes success, rejection, rate limit, unknown and not-sent', async () => {
    const { telegram } = sandbox;
    const chat = telegram.addChannel();
    const send = (chat_id = chat.id) => client.call('sendMessage', { chat_id, text: 'hi' });
    expect(await send()).toMatchObject({ kind: 'ok', result: { text: 'hi' } });
    expect(await send(-1)).toMatchObject({ kind: 'refused', code: 400, description: 'Bad Request: chat not found' });
    respondOnce(429, { ok: false, error_code: 429, parameters: { retry_after: 7 } });
    expect(await send()).toEqual({ kind: 'wait', retryAt: NOW + 7000 });
    for (const kind of ['lose-response', 'apply-then-fail'] as const) {
      telegram.faults.once({}, { kind });
      expect((await send()).kind).toBe('unknown');
    }
    expect(chat.sent).toHaveLength(3);
    await telegram.stop();
    await send();
    expect((await send()).kind).toBe('not-sent');
  });

  it("does not treat a proxy's page as a Bot API response", async () => {
    respondOnce(404, '<html>no</html>');
    expect(await client.call('getMe', {})).toMatchObject({
      kind: 'not-sent',
      reason: expect.stringContaining('api_url'),
    });
    respondOnce(200, '<html>welcome</html>');
    expect((await client.call('getMe', {})).kind).toBe('unknown');
  });

  it('keeps the token out of errors', async () => {
    const secret = sandbox.telegram.token.split(':')[1];
    respondOnce(400, {
      ok: false,
      error_code: 400,
      description: `no ${secret}`,
      parameters: { migrate_to_chat_id: -9 },
    });
    const outcome = await client.call('getMe', {});
    expect(() => unwrapTelegramOutcome(outcome)).toThrow(
      'Telegram rejected the request: no [secret]. The chat is now the supergroup -9',
    );
  });

  it('uploads files that are nested in the parameters', async () => {
    const media = ['one', 'two'].map((word) => ({
      type: 'document' as const,
      media: new Upload(`${word}.txt`, Buffer.from(word)),
    }));
    const sent = unwrapTelegramOutcome(
      await client.call('sendMediaGroup', { chat_id: sandbox.telegram.addChannel().id, media }),
    );
    const files = sent.map((part) =>
      sandbox.telegram.findFile((part as { document: { file_id: string } }).document.file_id),
    );
    expect(files.map((file) => [file?.fileName, String(file?.bytes)])).toEqual([
      ['one.txt', 'one'],
      ['two.txt', 'two'],
    ]);
  });
});

describe('BotApiFileGateway', () => {
  const bytes = Buffer.from('content');
  const download = (file: StoredFile): Promise<Download> =>
    new BotApiFileGateway({ client }).download({ key: 'k', fileId: file.file_id }, createTemporaryFiles());

  it('downloads a file', async () => {
    expect(await download(sandbox.telegram.addFile(bytes))).toEqual({ kind: 'file', bytes });
  });

  it.each([
    ['invalid', { kind: 'unavailable' }],
    ['too-big', { kind: 'unavailable', reason: expect.stringContaining('20 MB') }],
    ['unavailable', { kind: 'later', outage: false }],
    ['no-path', { kind: 'later', outage: false }],
  ] as const)('classifies the failure %s', async (failure, expected) => {
    expect(await download(sandbox.telegram.addFile({ bytes, failure }))).toMatchObject(expected);
  });

  it('reports an outage, with the retry time from the response', async () => {
    sandbox.telegram.faults.once({}, { kind: 'rate-limit', until: NOW + 3000 });
    expect(await download(sandbox.telegram.addFile(bytes))).toMatchObject({
      kind: 'later',
      outage: true,
      retryAt: NOW + 3000,
    });
  });

  it('sends no request for a file that cannot be downloaded', async () => {
    const files = new BotApiFileGateway({ client });
    const oversizedFile = { key: 'k', fileId: 'f', size: MAX_DOWNLOAD_BYTES + 1 };
    const results = await Promise.all([
      files.download(oversizedFile, createTemporaryFiles()),
      files.download({ key: 'imported' }, createTemporaryFiles()),
      unavailableFileGateway.download(oversizedFile, createTemporaryFiles()),
    ]);
    expect(results.map(({ kind }) => kind)).toEqual(['unavailable', 'unavailable', 'unavailable']);
    expect(sandbox.telegram.requests).toEqual([]);
  });

  it("reads a local server's paths only under the root", async () => {
    const directory = await mkdtemp(join(tmpdir(), 'tgmirror-files-'));
    onTestFinished(() => rm(directory, { recursive: true }));
    const root = join(directory, 'root');
    await mkdir(root);
    await Promise.all([writeFile(join(root, '..inside'), bytes), writeFile(`${root}-beside`, bytes)]);
    await symlink(`${root}-beside`, join(root, 'link'));
    const readLocalPath = async (file_path: string, localFilesRoot?: string): Promise<string> => {
      respondOnce(200, { ok: true, result: { file_path } });
      const size = localFilesRoot ? MAX_DOWNLOAD_BYTES + 1 : 1;
      const result = await new BotApiFileGateway({ client, localFilesRoot }).download(
        { key: 'k', fileId: 'f', size },
        createTemporaryFiles(),
      );
      return result.kind === 'file' ? String(result.bytes) : result.reason;
    };

    expect(await readLocalPath(join(root, '..inside'), root)).toBe('content');
    expect(await readLocalPath(join(root, '..inside'))).toContain('set telegram.local_files_root');
    for (const path of [`${root}-beside`, `${root}/../root-beside`, join(root, 'link')]) {
      expect(await readLocalPath(path, root)).toContain('outside');
    }
    expect(await readLocalPath(root, root)).toContain('not a file');
  });
});
