import { lazy } from '@tgmirror/base';
import * as z from 'zod';

/** The limit exceeds any array of Telegram's. A longer array is rejected without an issue for each of its items. */
const createListSchema = <Item extends z.ZodType>(item: Item) => z.array(item).max(10_000);

/** Only the fields that the projection reads. Unknown fields and kinds pass, and are kept. */
export const getUpdateSchemas = lazy(() => {
  const seconds = z.uint32();
  const text = z.string().optional();
  const peer = z.object({ id: z.int(), type: text, title: text, first_name: text, last_name: text, username: text });
  const entities = createListSchema(
    z.object({ type: z.string(), offset: z.uint32(), length: z.uint32(), url: text }),
  ).optional();
  const optionalNumber = z.number().optional();
  const file = z.object({
    file_id: z.string(),
    file_unique_id: text,
    file_name: text,
    mime_type: text,
    file_size: optionalNumber,
    width: optionalNumber,
    height: optionalNumber,
    length: optionalNumber,
    duration: optionalNumber,
  });
  const optionalFile = file.optional();
  const messageFields = { chat: peer, message_id: z.int(), date: seconds };
  const reaction = z.object({ type: z.string() });
  const message = z.object({
    ...messageFields,
    edit_date: seconds.optional(),
    from: peer.optional(),
    sender_chat: peer.optional(),
    media_group_id: text,
    text,
    caption: text,
    entities,
    caption_entities: entities,
    photo: createListSchema(file).optional(),
    animation: optionalFile,
    audio: optionalFile,
    document: optionalFile,
    sticker: optionalFile,
    video: optionalFile,
    video_note: optionalFile,
    voice: optionalFile,
  });
  const others = new Map<string, z.ZodType>([
    [
      'callback_query',
      z.object({ id: z.string(), from: peer, message: z.object(messageFields).optional(), data: text }),
    ],
    [
      'message_reaction',
      z.object({
        ...messageFields,
        user: peer.optional(),
        actor_chat: peer.optional(),
        new_reaction: createListSchema(reaction),
      }),
    ],
    [
      'message_reaction_count',
      z.object({ ...messageFields, reactions: createListSchema(z.object({ type: reaction, total_count: z.int() })) }),
    ],
  ]);
  return { updateId: z.int().nonnegative().optional(), message: z.compile(message), others };
});
