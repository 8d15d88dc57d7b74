import { basename } from 'node:path';
import type { FileInput, SendResult } from '@tgmirror/operations';
import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { getFileSize, parseJson, readBytes, readText, STDIN } from '../files.ts';
import { addOperation } from '../operation-command.ts';
import type { CommandInput } from '../operation-fields.ts';
import { requireConfirmation } from '../terminal/confirm.ts';
import { formatCount } from '../terminal/format.ts';

const URL_OR_FILE_ID = /^(https?:\/\/|[\w-]{20,}$)/i;
const FILE_HELP = 'a path, an http(s) URL or a Telegram file id';

const ref = '<ref>';
const CONTENT_FIELDS = {
  text: ['[text]', 'The text, or the caption of a file or album; - for standard input'],
  photo: ['--photo <file>', `A photo: ${FILE_HELP}`],
  document: ['--document <file>', `A document: ${FILE_HELP}`],
  album: '--album <files...>',
  buttons: '--buttons <json>',
} as const;

const sendDefinition = {
  format: ({ ref, link }: SendResult): string => `Sent ${[ref, link].filter(Boolean).join('  ')}`,
  publishes: true,
};

export function addTelegramCommands(program: Command): void {
  addOperation(program, 'send', {
    fields: { chat: '<chat>', ...CONTENT_FIELDS },
    prepare: readContent,
    examples: [
      'send @my_channel "The trail opens on Saturday."',
      'send @my_channel "First light" --photo dawn.jpg',
      'send @my_channel "Two views" --album dawn.jpg lake.jpg',
      `send @my_channel "Vote" --buttons '[[{"text": "Yes", "callback_data": "yes"}]]'`,
    ],
    ...sendDefinition,
  });
  addOperation(program, 'reply', {
    fields: { ref, ...CONTENT_FIELDS },
    prepare: readContent,
    examples: ['reply @my_channel/42 "It is open now."'],
    ...sendDefinition,
  });
  addOperation(program, 'edit', {
    fields: { ref, text: ['<text>', 'The new text or caption; - for standard input'] },
    prepare: readContent,
    examples: ['edit @my_channel/42 "The trail opens on <b>Sunday</b>." --parse-mode html'],
    format: (edit) => (edit.changed ? `Edited ${edit.ref}` : `${edit.ref} already has that text.`),
    publishes: true,
  });
  addOperation(program, 'delete', {
    fields: { ref },
    examples: ['delete @my_channel/42'],
    format: ({ ref, deleted }) =>
      `Deleted ${ref}${deleted.length > 1 ? `: ${formatCount(deleted.length, 'part')}` : ''}`,
    publishes: true,
  });
  addOperation(program, 'react', {
    fields: { ref, emoji: '[emoji]' },
    examples: ['react @my_channel/42 👍'],
    format: ({ ref, emoji }) => (emoji ? `Reacted to ${ref} with ${emoji}` : `Cleared the reaction to ${ref}`),
  });
  for (const name of ['forward', 'copy'] as const) {
    const examples = [`${name} @my_channel/42 @my_archive`];
    addOperation(program, name, { fields: { ref, to: '<chat>' }, examples, ...sendDefinition });
  }
  addOperation(program, 'pin', {
    fields: { ref },
    examples: ['pin @my_channel/42 --silent', 'pin @my_channel/42 --unpin'],
    format: ({ ref, pinned }) => `${pinned ? 'Pinned' : 'Unpinned'} ${ref}`,
  });
  addOperation(program, 'answer', {
    fields: { callback_id: '<callback-id>', text: ['[text]', 'The notification text shown to the user'] },
    examples: ['answer 4382019283746501234 "Thank you"'],
    format: ({ callback_id }) => `Answered ${callback_id}`,
  });
  addOperation(addCommandGroup(program, 'bot', 'Move the bot to a local Bot API server, or back'), 'bot.logout', {
    examples: ['bot logout --yes'],
    async run(call, input, { command }) {
      if (!command.opts().yes)
        await requireConfirmation(
          "Log the bot out of telegram.api_url? Telegram's own server then rejects it for 10 minutes.",
        );
      return call(input);
    },
    format: ({ server }) => `Logged out of ${server}. Now set telegram.api_url to the new server, and start tgmirror.`,
  }).option('-y, --yes', 'Skip the confirmation prompt');
}

/** Replaces paths and `-` with their content. Operations also serve HTTP, so they never read local files themselves. */
async function readContent(rawInput: CommandInput): Promise<CommandInput> {
  const { text, photo, document, album, buttons } = rawInput;
  const input = { ...rawInput };
  if (text === STDIN) input.text = await readText(STDIN);
  if (typeof photo === 'string') input.photo = await readFileInput(photo);
  if (typeof document === 'string') input.document = await readFileInput(document);
  if (Array.isArray(album)) input.album = await Promise.all(album.map(readFileInput));
  if (typeof buttons === 'string') input.buttons = parseJson(buttons, '--buttons');
  return input;
}

async function readFileInput(name: string): Promise<FileInput> {
  if (URL_OR_FILE_ID.test(name) && getFileSize(name) === undefined) return name;
  return { name: basename(name), base64: (await readBytes(name)).toString('base64') };
}
