import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseJobData } from '../src/jobs.ts';

const MESSAGE = { message_id: 1, date: 1, chat: { id: -100, type: 'channel' } };

const parseJob = (data: object) => parseJobData('mirror_telegram_message', data);
const createJob = (fields: object) => ({ update: { update_id: 1, channel_post: { ...MESSAGE, ...fields } } });

/** The property names that Telegram's types declare in `file`, within the declarations that `pattern` matches. */
function readDeclaredKeys(file: string, pattern: RegExp): string[] {
  const source = readFileSync(new URL(`../../../node_modules/@grammyjs/types/${file}`, import.meta.url), 'utf8');
  return [...(source.match(pattern) ?? []).join('\n').matchAll(/^ +(\w+)\??:/gm)].map((match) => match[1]);
}

test.each([
  [
    { update: { update_id: 1, chanel_post: MESSAGE } },
    'data.update.chanel_post: unknown key; did you mean channel_post?',
  ],
  [{ update: { update_id: 1, editedChannelPost: MESSAGE } }, 'did you mean edited_channel_post?'],
  [{ update: { updat_id: 1, message: MESSAGE } }, 'data.update.updat_id: unknown key'],
  [{ update: { update_id: 1, message: MESSAGE, dryRun: true } }, 'data.update.dryRun: is an option of the job'],
  [createJob({ txet: 'Hello' }), 'data.update.channel_post.txet: unknown key; did you mean text?'],
  [createJob({ captio: 'Hello' }), 'did you mean caption?'],
  [createJob({ chat: { id: 1, usernme: 'news' } }), 'data.update.channel_post.chat.usernme'],
  [createJob({ entities: [{ type: 'text_link', ulr: 'a' }] }), 'data.update.channel_post.entities[0].ulr'],
  [{ message: { ...MESSAGE, mediaGroupId: '1' } }, 'data.message.mediaGroupId'],
])('rejects the misspelt key in %j', (data, expectedMessage) => {
  expect(() => parseJob(data)).toThrow(expectedMessage);
});

test.each([
  { update: { update_id: 1, channel_story: { id: 1 } } },
  createJob({ text: 'Hello', text_style: 'bold', hologram: { file_id: 'a' }, live_video: {} }),
  createJob({ text: 'Hello', texts: ['Hello'] }),
  createJob({ photos: null }),
])('accepts the unknown kind or field in %j unchanged', (data) => {
  expect(parseJob(data)).toEqual(data);
});

test('accepts every update kind and message field that Telegram declares', () => {
  const kinds = readDeclaredKeys('update.d.ts', /^export interface Update \{.*?^\}/gms);
  const fields = readDeclaredKeys('message.d.ts', /^export (declare namespace|interface) Message\b.*?^\}/gms);
  expect(kinds).toContain('guest_message');
  expect(fields).toEqual(expect.arrayContaining(['invoice', 'sender_chat']));
  for (const kind of kinds) expect(() => parseJob({ update: { [kind]: {} } })).not.toThrow();
  for (const field of fields) expect(() => parseJob({ message: { [field]: {} } })).not.toThrow();
});
