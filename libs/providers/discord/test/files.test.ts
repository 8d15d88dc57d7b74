import { MIB } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { renderMessages } from './rendering.ts';

const createFile = (id: string, size: number, rest = {}) => ({
  file_id: id,
  file_unique_id: id,
  file_size: size,
  ...rest,
});
const createPhoto = (id: string, size = 1000) => ({ photo: [createFile(id, size, { width: 10, height: 10 })] });
const createVideo = (id: string, size: number) => ({ video: createFile(id, size, { mime_type: 'video/mp4' }) });
const listFileKeys = (fields: object[]) =>
  renderMessages(fields).parts.map(({ media }) => media.map(({ file }) => file.key).join(''));

test('puts ten files of any kind in one message, within the size of a request', () => {
  expect(listFileKeys([...'abcdefghijk'].map((id) => createPhoto(id)))).toEqual(['abcdefghij', 'k']);
  expect(listFileKeys([createVideo('a', 15 * MIB), createPhoto('b'), createVideo('c', 15 * MIB)])).toEqual(['ab', 'c']);
});

test('marks only the files that are spoilers', () => {
  const { parts, omissions } = renderMessages([createPhoto('a'), { ...createPhoto('b'), has_media_spoiler: true }]);
  expect(parts[0].media.map(({ spoiler }) => spoiler)).toEqual([undefined, true]);
  expect(omissions).toEqual([]);
});

test('attaches a document, and names one that is too large', () => {
  const render = (size: number) =>
    renderMessages([{ caption: 'Read', document: createFile('a', size, { file_name: 'a.pdf' }) }]);
  expect(render(MIB)).toMatchObject({ parts: [{ text: 'Read', media: [{ kind: 'document' }] }], omissions: [] });
  expect(render(21 * MIB)).toMatchObject({
    parts: [{ text: 'Read\n\nFile a.pdf on Telegram: <https://t.me/harbour_news/7>', media: [] }],
    omissions: [{ what: 'file', reason: 'the file is 22 MB, and this network accepts at most 21 MB' }],
  });
});
