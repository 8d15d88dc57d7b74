import type { ReactionCount } from '@grammyjs/types';
import { extractMessageFiles, type MessageFile } from '@tgmirror/store';
import type { Chat, Message } from '@tgmirror/telegram';
import { parseExportDate } from './export-dates.ts';
import type { ExportFile } from './export-file.ts';
import { convertExportMedia } from './export-media.ts';
import { convertForwardOrigin, convertSender, parsePeerId } from './export-peers.ts';
import { RichMessageConverter } from './export-rich-message.ts';
import type { ExportMessage } from './export-schema.ts';
import { joinRuns } from './export-text.ts';

export interface ConversionContext {
  file: ExportFile;
  chat: Chat;
  timezone: string | undefined;
}

export interface ConvertedMessage {
  message: Message;
  /** `localPath` is undefined for a file that the export does not include. */
  files: (MessageFile & { localPath: string | undefined })[];
  reactions: ReactionCount[];
}

/** Converts an exported message to a Bot API message, with the fields that the export provides. */
export function convertExportMessage(
  source: ExportMessage,
  { file, chat, timezone }: ConversionContext,
): ConvertedMessage {
  const date = source.date_unixtime ?? parseExportDate(source.date, timezone);
  const editDate = source.edited_unixtime ?? (source.edited ? parseExportDate(source.edited, timezone) : 0);
  // A service message can have a `photo` too: the chat's new one.
  const isService = source.type === 'service';
  const identity = [chat.id, source.id, editDate];
  const media = isService ? undefined : convertExportMedia(source, identity);
  const richConverter = new RichMessageConverter(identity);
  const message = {
    message_id: source.id,
    ...convertSender(source, chat),
    chat,
    date,
    edit_date: editDate || undefined,
    ...(isService ? convertServiceAction(source, chat) : convertMetadata(source, chat, date)),
    ...(isService ? undefined : convertText(source, media !== undefined)),
    ...media?.fields,
    rich_message: source.rich_message ? { blocks: richConverter.convertBlocks(source.rich_message.blocks) } : undefined,
    ...convertStructuredContent(source),
  } as Message;

  const files = extractMessageFiles(message);
  const localPaths = new Map<string, string | undefined>();
  for (const { thumbnailKey, paths } of richConverter.media.concat(media ?? [])) {
    if (thumbnailKey) files.push({ kind: 'thumbnail', file: { key: thumbnailKey } });
    for (const [key, path] of paths) localPaths.set(key, file.resolveFilePath(path));
  }
  return {
    message,
    files: files.map((item) => ({ ...item, localPath: localPaths.get(item.file.key) })),
    reactions: (source.reactions ?? []).map(
      ({ type, emoji, count }) => ({ type: { type, emoji: emoji ?? undefined }, total_count: count }) as ReactionCount,
    ),
  };
}

function convertText(source: ExportMessage, isCaption: boolean): Partial<Message> {
  const { text, entities: allEntities } = joinRuns(
    source.text_entities?.length ? source.text_entities : (source.text ?? ''),
  );
  const entities = allEntities.length > 0 ? allEntities : undefined;
  if (!text) return {};
  return isCaption ? { caption: text, caption_entities: entities } : { text, entities };
}

/** An export has only the id of a replied-to or pinned message. The Bot API marks such a message with a date of 0. */
const createInaccessibleMessage = (messageId: number, chat: Chat): object => ({ message_id: messageId, chat, date: 0 });

function convertMetadata(source: ExportMessage, chat: Chat, date: number): object {
  const { reply_to_message_id: repliedTo, inline_bot_buttons: buttons } = source;
  const isReplyInSameChat = repliedTo && (parsePeerId(source.reply_to_peer_id) ?? chat.id) === chat.id;
  const isAutomaticForward =
    chat.type === 'supergroup' && source.saved_from && `${source.from_id}`.startsWith('channel');
  const links = buttons?.map((row) =>
    row.flatMap(({ type, text, data }) => (type === 'url' ? { text, url: data } : [])),
  );
  return {
    author_signature: source.author ?? undefined,
    forward_origin: convertForwardOrigin(source, date),
    is_automatic_forward: isAutomaticForward ? true : undefined,
    reply_to_message: isReplyInSameChat ? createInaccessibleMessage(repliedTo, chat) : undefined,
    has_media_spoiler: source.media_spoiler || undefined,
    reply_markup: links && { inline_keyboard: links.filter((row) => row.length > 0) },
  };
}

/** `export_action` keeps the export's own name for the event, since most have no counterpart. */
function convertServiceAction({ action, title, message_id }: ExportMessage, chat: Chat): object {
  return {
    export_action: action ?? 'unknown',
    new_chat_title: action === 'edit_group_title' ? title : undefined,
    group_chat_created: action === 'create_group' || undefined,
    channel_chat_created: action === 'create_channel' || undefined,
    pinned_message: action === 'pin_message' && message_id ? createInaccessibleMessage(message_id, chat) : undefined,
  };
}

/** Content that is neither text nor a file. */
function convertStructuredContent(source: ExportMessage): object {
  const { poll, todo_list: todo, location_information: location, place_name, paid_stars_amount: stars } = source;
  return {
    poll: poll
      ? {
          question: joinRuns(poll.question).text,
          options: poll.answers.map(({ text, voters }) => ({ text: joinRuns(text).text, voter_count: voters ?? 0 })),
          total_voter_count: poll.total_voters ?? 0,
          is_closed: poll.closed ?? false,
          type: 'regular',
        }
      : undefined,
    checklist: todo
      ? {
          title: joinRuns(todo.title).text,
          tasks: todo.answers.map(({ id, text }) => ({ id, text: joinRuns(text).text })),
        }
      : undefined,
    location: location ?? undefined,
    venue: location && place_name ? { location, title: place_name, address: source.address ?? '' } : undefined,
    contact: source.contact_information ?? undefined,
    paid_media: stars ? { star_count: stars, paid_media: [] } : undefined,
  };
}
