import type { MessageEntity } from '@tgmirror/telegram';
import type { ExportText, ExportTextRun } from './export-schema.ts';

const ENTITY_TYPE_BY_RUN_TYPE = new Map([
  ['link', 'url'],
  ['phone', 'phone_number'],
  ['mention_name', 'text_mention'],
]);
// An export has no id for a custom emoji, so only its fallback emoji remains.
const PLAIN_RUN_TYPES = new Set(['plain', 'bank_card', 'unknown', 'custom_emoji']);

/** Joins an export's text runs into one text with entities. */
export function joinRuns(runs: ExportText): { text: string; entities: MessageEntity[] } {
  let text = '';
  const entities: MessageEntity[] = [];
  for (const run of typeof runs === 'string' ? [runs] : runs) {
    if (typeof run !== 'string' && run.text && !PLAIN_RUN_TYPES.has(run.type))
      entities.push(toMessageEntity(run, text.length));
    text += typeof run === 'string' ? run : run.text;
  }
  return { text, entities };
}

function toMessageEntity(
  { type, text, href, language, user_id, collapsed }: ExportTextRun,
  offset: number,
): MessageEntity {
  return {
    type: collapsed ? 'expandable_blockquote' : (ENTITY_TYPE_BY_RUN_TYPE.get(type) ?? type),
    offset,
    length: text.length,
    url: href ?? undefined,
    language: language || undefined,
    user: user_id ? { id: user_id, is_bot: false, first_name: text } : undefined,
  } as MessageEntity;
}
