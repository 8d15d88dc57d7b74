import type { TransformEntity, TransformResult } from '@tgmirror/config';

/** These limits bound the stored result, and the time that rendering takes. */
const MAX_TEXT_LENGTH = 65_536;
const MAX_ENTITY_COUNT = 1000;

const EXPECTED_RESULTS = 'expected { text, entities? }, { skip: reason } or nothing';

/** Validates a transform's return value. The error describes the value by type, because it may contain the post. */
export function parseTransformResult(value: unknown): TransformResult {
  if (value === undefined || value === null) return undefined;
  if (getTypeName(value) !== 'object')
    throw new Error(`it returned a value of type ${getTypeName(value)}; ${EXPECTED_RESULTS}`);
  const { text, entities, skip } = value as Record<string, unknown>;
  if (skip !== undefined) {
    if (typeof skip === 'string' && skip.trim() && text === undefined) return { skip };
    throw new Error('it returned skip, which must be a non-empty reason and excludes text');
  }
  if (typeof text !== 'string') throw new Error(`it returned a text of type ${getTypeName(text)}; ${EXPECTED_RESULTS}`);
  if (text.length > MAX_TEXT_LENGTH) {
    throw new Error(`it returned a text of length ${text.length}; the maximum is ${MAX_TEXT_LENGTH}`);
  }
  if (entities === undefined) return { text };
  if (!Array.isArray(entities) || entities.length > MAX_ENTITY_COUNT) {
    throw new Error(`it returned entities that are not an array of at most ${MAX_ENTITY_COUNT} items`);
  }
  return { text, entities: Array.from(entities, (entity, index) => parseEntity(entity, index, text.length)) };
}

function parseEntity(value: unknown, index: number, textLength: number): TransformEntity {
  const { type, offset, length, url, language } = Object(value) as Record<string, unknown>;
  if (typeof type !== 'string' || !isCount(offset) || !isCount(length)) {
    throw new Error(`it returned entities[${index}] without a string type and non-negative integers offset and length`);
  }
  if (offset + length > textLength) {
    throw new Error(
      `it returned entities[${index}], which ends at ${offset + length} in a text of length ${textLength}`,
    );
  }
  if (type === 'pre' && typeof language === 'string') return { type, offset, length, language };
  if (type !== 'text_link') return { type, offset, length };
  if (typeof url !== 'string') throw new Error(`it returned entities[${index}], a text_link without a url`);
  return { type, offset, length, url };
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;

const getTypeName = (value: unknown): string =>
  Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
