import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { bundleScript } from '@tgmirror/store/testing';
import { unavailableFileGateway } from '@tgmirror/telegram';
import { expect, test } from 'vitest';
import { Ingester, StoredFiles } from '../src/index.ts';
import { MediaDirectory } from '../src/media/media-directory.ts';
import { createIngestFixture, type IngestFixture } from './support/fixture.ts';
import { CHAT, createChannel, createPhoto, createPost, DATE, UNROUTED_CHAT } from './support/updates.ts';

const getStoredPath = ({ config, store }: IngestFixture, key: string): string =>
  join(config.data_dir, store.telegram.media.findStorage(key)?.localPath ?? 'none');

const listOmissions = ({ queryRows }: IngestFixture): unknown[] =>
  queryRows('SELECT omission FROM tg_message_media ORDER BY message_row').flat();

async function readStoredFile(fixture: IngestFixture, key: string): Promise<string> {
  const download = await new StoredFiles({ ...fixture, fallback: unavailableFileGateway }).download(
    {
      key,
      fileId: 'id',
    },
    createTemporaryFiles(),
  );
  return download.kind === 'file' ? download.bytes.toString() : download.kind;
}

test.each([
  ['file', ['a'], ['file.jpeg'], 'bytes of a'],
  ['blob', ['a'], [], 'bytes of a'],
  ['skip', [], [], 'unavailable'],
] as const)(
  'in %s mode, a file that three messages name is fetched at most once',
  async (mode, requestedKeys, fileNames, bytes) => {
    const fixture = await createIngestFixture({ storage_mode: mode });
    await fixture.accept(createPost(1, createPhoto('a')), createPost(2, createPhoto('a')));
    await fixture.accept(createPost(3, createPhoto('a')));
    expect(fixture.files.requestedKeys).toEqual(requestedKeys);
    expect(fixture.listMediaFiles()).toEqual(fileNames);
    expect(await readStoredFile(fixture, 'a')).toBe(bytes);
    expect(listOmissions(fixture)).toEqual(Array(3).fill(mode === 'skip' ? 'media.storage_mode is skip' : null));
  },
);

test('concurrently submitted updates keep the order of their chat, and block no other chat', async () => {
  const fixture = await createIngestFixture();
  const accepted = [createPost(1, createPhoto('slow')), createPost(2, { text: 'next' })].map((update) =>
    fixture.accept(update),
  );
  await fixture.accept(createPost(3, { text: 'elsewhere', chat: createChannel(UNROUTED_CHAT) }));
  fixture.files.finish();
  expect((await Promise.all(accepted)).map(({ stored }) => stored)).toEqual([1, 1]);
  expect(fixture.plannedRefs).toEqual([`${UNROUTED_CHAT}/3`, `${CHAT}/1`, `${CHAT}/2`]);
});

test('files are private, and stay in their directory whatever their key and name', async () => {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(1, { document: { file_id: '../../x', file_name: 'a.b/../../c' } }));
  expect(fixture.listMediaFiles()).toEqual(['file']);
  expect(statSync(getStoredPath(fixture, '../../x')).mode & 0o777).toBe(0o600);
});

test('a failed download, or no token, leaves metadata with the reason', async () => {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(1, createPhoto('gone')));
  await new Ingester({ ...fixture, files: unavailableFileGateway }).accept([createPost(2, createPhoto('a'))], {
    source: 'file',
  });
  expect(listOmissions(fixture)).toEqual(['file is too big', 'no bot token is set']);
});

test('an edit keeps its file, and removes it once nothing refers to it', async () => {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(1, createPhoto('a')), createPost(2, createPhoto('a')));
  await fixture.accept(createPost(1, { ...createPhoto('b'), edit_date: DATE }));
  await fixture.accept(createPost(2, { ...createPhoto('a'), caption: 'new', edit_date: DATE }));
  expect(await readStoredFile(fixture, 'a')).toBe('bytes of a');
  await fixture.accept(createPost(2, { ...createPhoto('b'), edit_date: DATE + 1 }));
  expect(fixture.files.requestedKeys).toEqual(['a', 'b']);
  expect(fixture.listMediaFiles()).toEqual(['file.jpeg']);
  expect(await readStoredFile(fixture, 'b')).toBe('bytes of b');
});

test('an original that arrives after its edit leaves no orphaned file', async () => {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(1, { text: 'edited', edit_date: DATE }), createPost(1, createPhoto('a')));
  expect(fixture.listMediaFiles()).toEqual([]);
  expect(listOmissions(fixture)).toEqual([]);
});

test('a rolled-back update has its file removed, and the other files of the batch are kept', async () => {
  const fixture = await createIngestFixture();
  const createPoisonPost = (id: number, key: string) => createPost(id, { ...createPhoto(key), caption: 'poison' });
  const counts = await fixture.accept(
    createPost(1, createPhoto('a')),
    createPoisonPost(2, 'a'),
    createPoisonPost(3, 'b'),
  );
  expect(counts).toEqual({ stored: 1, repeated: 0, parked: 2, dropped: 0 });
  expect(fixture.listMediaFiles()).toEqual(['file.jpeg']);
  expect(await readStoredFile(fixture, 'a')).toBe('bytes of a');
});

test('after a rollback, a worker keeps a file that another worker has written to the same path', async () => {
  const { config, store } = await createIngestFixture();
  const directory = new MediaDirectory(config.data_dir, store);
  const ours = await directory.stage({ key: 'a' }, { bytes: Buffer.from('ours') });
  const theirs = await directory.stage({ key: 'a' }, { bytes: Buffer.from('theirs') });
  for (const part of [ours, theirs]) directory.commit(part);
  await directory.discard(ours);
  expect(readFileSync(join(config.data_dir, ours.localPath), 'utf8')).toBe('theirs');
});

test('a file left by a crashed worker is replaced, not reused', async () => {
  const fixture = await createIngestFixture();
  const directory = new MediaDirectory(fixture.config.data_dir, fixture.store);
  const file = { key: 'a', mimeType: 'image/jpeg' };
  directory.commit(await directory.stage(file, { bytes: Buffer.from('torn') }));
  await directory.stage(file, { bytes: Buffer.from('half') });
  await fixture.accept(createPost(1, createPhoto('a')));
  expect(fixture.listMediaFiles()).toEqual(['file.jpeg']);
  expect(await readStoredFile(fixture, 'a')).toBe('bytes of a');
});

test('an error in the media directory never fails an ingest', async () => {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(1, createPhoto('a')));
  rmSync(getStoredPath(fixture, 'a'));
  mkdirSync(getStoredPath(fixture, 'a'));
  expect(await fixture.accept(createPost(1, { text: 'edited', edit_date: DATE }))).toMatchObject({ stored: 1 });
  rmSync(join(fixture.config.data_dir, 'media'), { recursive: true });
  writeFileSync(join(fixture.config.data_dir, 'media'), '');
  await fixture.accept(createPost(2, createPhoto('b')));
  expect(listOmissions(fixture)).toEqual([expect.stringContaining('could not be saved')]);
});

test('with little free space nothing is stored, and a mirror fetches from Telegram', async () => {
  const fixture = await createIngestFixture({ min_free_mb: 2 ** 40 });
  await fixture.accept(createPost(1, createPhoto('a')));
  expect(fixture.files.requestedKeys).toEqual([]);
  expect(listOmissions(fixture)).toEqual([expect.stringContaining('min_free_mb')]);
  const download = await new StoredFiles({ ...fixture, fallback: fixture.files }).download(
    { key: 'a', fileId: 'id' },
    createTemporaryFiles(),
  );
  expect(download).toEqual({ kind: 'file', bytes: Buffer.from('bytes of a') });
});

test.each([
  ['commits', 2],
  ['rolls back', 1],
])('two processes race on one file, and the second %s', async (outcome, rowCount) => {
  const fixture = await createIngestFixture();
  const script = await bundleScript(new URL('./support/ingest-shared-file.ts', import.meta.url));
  const runScript = (...args: string[]) =>
    promisify(execFile)(process.execPath, [script, fixture.config.data_dir, ...args]);
  await Promise.all([runScript('1', 'commits'), runScript('2', outcome)]);
  expect(fixture.listMediaFiles()).toEqual(['file.jpeg']);
  expect(fixture.queryRows('SELECT count(local_path), count(DISTINCT local_path) FROM tg_message_media')).toEqual([
    [rowCount, 1],
  ]);
  expect(await readStoredFile(fixture, 'shared')).toMatch(/^(1{100000}|2{100000})$/);
});
