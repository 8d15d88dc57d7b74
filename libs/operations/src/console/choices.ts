import { createStyleFields, POST_KINDS } from '@tgmirror/config';
import { STATUSES } from '@tgmirror/publication';
import * as z from 'zod';
import type { OperationContext } from '../context.ts';
import { createAccountLabeler } from './accounts.ts';
import type { Choices, StyleField } from './schemas.ts';

const MAX_CHAT_COUNT = 2000;

type JsonSchema = z.core.JSONSchema.BaseSchema;

export function listChoices(context: OperationContext): Choices {
  const { config, store } = context;
  const getLabel = createAccountLabeler(context);
  const styleSchema = z.toJSONSchema(z.object(createStyleFields(config.providers.definitions)), { io: 'input' });
  return {
    chats: store.telegram.chats
      .list(MAX_CHAT_COUNT)
      .filter(({ id, type }) => type !== 'private' || store.social.routes.listByChat(id).length > 0)
      .map(({ id, title, username }) => ({ id, title: title ?? 'Untitled chat', username })),
    accounts: Object.entries(config.accounts).map(([account, { provider }]) => ({
      account,
      label: getLabel({ account, provider }),
    })),
    statuses: [...STATUSES],
    post_kinds: [...POST_KINDS],
    style_fields: listProperties(styleSchema).flatMap(([key, schema]) =>
      schema.properties
        ? listProperties(schema).flatMap(([property, child]) => toStyleField(key, property, child))
        : toStyleField(key, null, schema),
    ),
  };
}

const listProperties = ({ properties = {} }: JsonSchema): [string, JsonSchema][] =>
  Object.entries(properties).filter((entry): entry is [string, JsonSchema] => typeof entry[1] === 'object');

/** Returns no field for a value that one input cannot hold, such as a list of objects. */
function toStyleField(key: string, property: string | null, schema: JsonSchema): StyleField | [] {
  const { type, items, description = null } = schema;
  const field = { key, property, description, options: schema.enum?.map(String) ?? null };
  if (type === 'string' || type === 'boolean') return { ...field, type };
  if (type === 'number' || type === 'integer') return { ...field, type: 'number' };
  const isStringList = typeof items === 'object' && !Array.isArray(items) && items.type === 'string';
  return isStringList ? { ...field, type: 'list', options: items.enum?.map(String) ?? null } : [];
}
