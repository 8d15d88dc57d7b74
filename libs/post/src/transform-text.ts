import type { TransformEntity, TransformInput } from '@tgmirror/config';
import { applyFormatting } from './formatting.ts';
import type { TextRun } from './post.ts';
import { parseRuns } from './runs.ts';
import { getSegmentText } from './segments.ts';

/* Converts between a post's runs and the text with entities that a transform takes and returns. */

const ENTITY_TYPE_BY_KIND = { url: 'url', link: 'text_link', tag: 'hashtag', mention: 'mention' } as const;
/** Parsing detects these in any text, so they are valid wherever a transform moves them. */
const DETECTED_TYPES: readonly string[] = ['url', 'hashtag', 'mention'];

export function toTransformInput(body: readonly TextRun[]): TransformInput {
  const entities: TransformEntity[] = [];
  let offset = 0;
  for (const run of applyFormatting(body, { keepsTildes: true })) {
    const { length } = run.text;
    for (const entity of listEntityTypes(run)) {
      const previous = entities.findLast(({ type }) => type === entity.type);
      const isContinued = previous && previous.offset + previous.length === offset && previous.url === entity.url;
      if (isContinued && !DETECTED_TYPES.includes(entity.type)) previous.length += length;
      else if (length > 0) entities.push({ ...entity, offset, length });
    }
    offset += length;
  }
  return { text: getSegmentText(body), entities };
}

function listEntityTypes(run: TextRun): Pick<TransformEntity, 'type' | 'url' | 'language'>[] {
  const { pre, ...styles } = run.formatting ?? {};
  return [
    ...Object.keys(styles).map((type) => ({ type })),
    pre && { type: 'pre', ...pre },
    run.quoted && { type: 'blockquote' },
    run.spoiler && { type: 'spoiler' },
    run.kind !== 'text' &&
      !run.unmarked && { type: ENTITY_TYPE_BY_KIND[run.kind], ...(run.kind === 'link' && { url: run.url }) },
  ].filter((entity) => !!entity);
}

/**
 * Returns the runs of a transform's result for `body`. Without `entities`, an entity of `body` is kept if its text is
 * still there. If a spoiler is lost, the whole text becomes one, because any part of it may reveal the spoiler.
 */
export function applyTransformResult(
  body: readonly TextRun[],
  result: { text: string; entities?: TransformEntity[] },
): TextRun[] {
  const { text } = result;
  const input = toTransformInput(body);
  const entities = result.entities ?? relocateEntities(input, text);
  const requiredSpoilerCount = Math.min(countSpoilers(input.entities), result.entities ? 1 : Infinity);
  const cover =
    countSpoilers(entities) < requiredSpoilerCount ? [{ type: 'spoiler', offset: 0, length: text.length }] : [];
  // What looks like a mention or a domain in plain text, such as a file name, stays plain.
  const plainTexts = new Set(body.flatMap((run) => (run.kind === 'text' || run.unmarked ? run.text : [])));
  return parseRuns(text, [...cover, ...entities]).map(({ unmarked: _, ...run }) =>
    (run.kind === 'url' || run.kind === 'mention') && plainTexts.has(run.text) ? { ...run, unmarked: true } : run,
  );
}

const countSpoilers = (entities: TransformEntity[]): number =>
  entities.filter(({ type, length }) => type === 'spoiler' && length > 0).length;

/** An entity moves to the same occurrence of its text, if `text` has as many occurrences as `input`. */
function relocateEntities(input: TransformInput, text: string): TransformEntity[] {
  return input.entities.flatMap((entity) => {
    const label = input.text.slice(entity.offset, entity.offset + entity.length);
    const [previousOffsets, offsets] = [listOffsets(input.text, label), listOffsets(text, label)];
    const offset =
      offsets.length === previousOffsets.length ? offsets[previousOffsets.indexOf(entity.offset)] : undefined;
    return offset === undefined ? [] : { ...entity, offset };
  });
}

function listOffsets(text: string, substring: string): number[] {
  const offsets: number[] = [];
  for (let offset = text.indexOf(substring); offset >= 0; offset = text.indexOf(substring, offset + 1)) {
    offsets.push(offset);
  }
  return offsets;
}
