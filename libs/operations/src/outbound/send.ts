import { UserError } from '@tgmirror/base';
import { type BotApiParams, type Message, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { FileInput, OutboundContent } from '../contracts/outbound.ts';
import { sendFollowingMigration } from '../migrated-chats.ts';
import { inferFileKind, toInputFile } from './files.ts';
import { recordSentMessages } from './sent-messages.ts';
import { resolveDestination, resolveMessageTarget } from './target.ts';
import { checkTextLength } from './text.ts';

type SendDestination = Pick<BotApiParams<'sendMediaGroup'>, 'chat_id' | 'message_thread_id' | 'reply_parameters'>;

export async function sendMessage(
  context: OperationContext,
  input: ParsedInput<'send'>,
): Promise<OperationResult<'send'>> {
  const messages = await sendFollowingMigration(context, resolveDestination(context, input.chat), (chat_id) =>
    sendContent(context, { chat_id, message_thread_id: input.topic_id }, input),
  );
  return recordSentMessages(context, messages);
}

export async function replyToMessage(
  context: OperationContext,
  { ref, quote, ...input }: ParsedInput<'reply'>,
): Promise<OperationResult<'reply'>> {
  const { params, stored } = resolveMessageTarget(context, ref);
  checkTextLength('quote', quote);
  if (quote && stored && !(stored.text ?? stored.caption)?.includes(quote)) {
    throw new UserError('invalid', 'quote: must be an exact substring of the message.');
  }
  const destination = {
    chat_id: params.chat_id,
    message_thread_id: stored?.is_topic_message ? stored.message_thread_id : undefined,
    reply_parameters: { message_id: params.message_id, quote },
  };
  return recordSentMessages(context, await sendContent(context, destination, input));
}

async function sendContent(
  context: OperationContext,
  destination: SendDestination,
  input: OutboundContent,
): Promise<Message[]> {
  const { text, parse_mode, photo, document, album, buttons } = input;
  const attachmentCount = [photo, document, album].filter(Boolean).length;
  if (attachmentCount > 1) throw new UserError('invalid', 'Give only one of photo, document and album.');
  if (album && buttons) throw new UserError('invalid', 'Telegram allows no buttons on an album.');
  checkTextLength(attachmentCount ? 'caption' : 'text', text, parse_mode);

  const client = context.getTelegramClient();
  const common = { ...destination, disable_notification: input.silent || undefined };
  const single = { ...common, parse_mode, reply_markup: buttons && { inline_keyboard: buttons } };
  if (album) {
    return unwrapTelegramOutcome(
      await client.call('sendMediaGroup', { ...common, media: await buildMediaGroup(context, album, input) }),
    );
  }
  if (photo) {
    const file = await toInputFile(context, photo, 'photo');
    return [unwrapTelegramOutcome(await client.call('sendPhoto', { ...single, caption: text, photo: file }))];
  }
  if (document) {
    const file = await toInputFile(context, document, 'document');
    return [unwrapTelegramOutcome(await client.call('sendDocument', { ...single, caption: text, document: file }))];
  }
  return [unwrapTelegramOutcome(await client.call('sendMessage', { ...single, text: text ?? '' }))];
}

type MediaGroup = BotApiParams<'sendMediaGroup'>['media'];

/** An album may mix photos and videos, but documents only with other documents. The first part has the caption. */
async function buildMediaGroup(
  context: OperationContext,
  files: FileInput[],
  input: OutboundContent,
): Promise<MediaGroup> {
  const asDocuments = input.as_documents || files.some((file) => inferFileKind(file) === 'document');
  const parts = files.map(async (file, index) => {
    const type = asDocuments ? 'document' : inferFileKind(file);
    const caption = index === 0 ? { caption: input.text, parse_mode: input.parse_mode } : {};
    return { type, media: await toInputFile(context, file, type), ...caption };
  });
  return (await Promise.all(parts)) as MediaGroup;
}
