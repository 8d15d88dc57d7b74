import * as z from 'zod';

const text = z.string().nullish();
const number = z.number().nullish();
const peer = z.union([z.string(), z.int()]).nullish();
const unixTime = z.coerce.number().pipe(z.uint32()).nullish();

const run = z.object({
  type: z.string(),
  text: z.string(),
  href: text,
  language: text,
  user_id: number,
  collapsed: z.boolean().nullish(),
});
const richText = z.union([z.string(), z.array(z.union([z.string(), run]))]);

/** The fields that describe the file of a message or of a rich message's block. */
const fileSchema = z.object({
  photo: text,
  photo_file_size: number,
  file: text,
  file_name: text,
  file_size: number,
  thumbnail: text,
  media_type: text,
  mime_type: text,
  sticker_emoji: text,
  performer: text,
  duration_seconds: number,
  width: number,
  height: number,
});

const flag = z.boolean().nullish();
const richScalarsSchema = fileSchema.extend({
  type: text,
  href: text,
  url: text,
  source: text,
  formula: text,
  language: text,
  description: text,
  level: number,
  spoiler: flag,
  kind: text,
  start: number,
  reversed: flag,
  num: text,
  value: number,
  task_state: text,
  action: z.object({ type: text, url: text }).nullish(),
  channel: z.object({ title: text }).nullish(),
  geo: z.object({ latitude: number, longitude: number }).nullish(),
});

export type ExportRichText = string | ExportRichNode | ExportRichNode[];

/** Any node of a rich message: a block, text, caption, list item, table row, cell or button. */
export interface ExportRichNode
  extends z.output<typeof richScalarsSchema>,
    Partial<Record<'text' | 'title' | 'author' | 'credit', ExportRichText | null>>,
    Partial<Record<'caption' | 'block', ExportRichNode | null>>,
    Partial<Record<'blocks' | 'items' | 'rows' | 'cells' | 'buttons' | 'articles', ExportRichNode[] | null>> {}

const richNodeSchema: z.ZodType<ExportRichNode> = z.lazy(() => {
  const child = richNodeSchema.nullish();
  const children = z.array(richNodeSchema).nullish();
  const inline = z.union([z.string(), richNodeSchema, z.array(richNodeSchema)]).nullish();
  return richScalarsSchema.extend({
    text: inline,
    title: inline,
    author: inline,
    credit: inline,
    caption: child,
    block: child,
    blocks: children,
    items: children,
    rows: children,
    cells: children,
    buttons: children,
    articles: children,
  });
});

export const headerSchema = z.object({ id: z.int(), type: z.string(), name: text });

/** The fields that have a counterpart in the Bot API. */
export const messageSchema = z.object({
  id: z.int(),
  type: text,
  date: text,
  date_unixtime: unixTime,
  edited: text,
  edited_unixtime: unixTime,
  from: text,
  from_id: peer,
  actor: text,
  actor_id: peer,
  author: text,
  forwarded_from: text,
  forwarded_from_id: peer,
  saved_from: text,
  reply_to_message_id: number,
  reply_to_peer_id: peer,
  text: richText.nullish(),
  text_entities: z.array(run).nullish(),
  rich_message: z.object({ blocks: z.array(richNodeSchema) }).nullish(),
  action: text,
  title: text,
  message_id: number,
  ...fileSchema.shape,
  media_spoiler: z.boolean().nullish(),
  paid_stars_amount: number,
  place_name: text,
  address: text,
  location_information: z.object({ latitude: z.number(), longitude: z.number() }).nullish(),
  contact_information: z.object({ first_name: text, last_name: text, phone_number: text }).nullish(),
  poll: z
    .object({
      question: richText,
      closed: z.boolean().nullish(),
      total_voters: number,
      answers: z.array(z.object({ text: richText, voters: number })),
    })
    .nullish(),
  todo_list: z.object({ title: richText, answers: z.array(z.object({ text: richText, id: number })) }).nullish(),
  inline_bot_buttons: z.array(z.array(z.object({ type: z.string(), text, data: text }))).nullish(),
  reactions: z.array(z.object({ type: z.string(), count: z.number(), emoji: text })).nullish(),
});

export type ExportHeader = z.output<typeof headerSchema>;
export type ExportMessage = z.output<typeof messageSchema>;
export type ExportFileFields = z.output<typeof fileSchema> & Pick<ExportMessage, 'title'>;
export type ExportText = z.output<typeof richText>;
export type ExportTextRun = z.output<typeof run>;
