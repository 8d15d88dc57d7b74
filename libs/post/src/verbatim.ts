import type { Format } from './format.ts';
import type { Facet, Part } from './part.ts';
import { detectMarks } from './text-marks.ts';

/** Renders text written for this specific network: `text` is unchanged, and links and hashtags get facets. */
export function renderVerbatim(text: string, format: Format): Pick<Part, 'text' | 'facets'> {
  const marks = format.links === 'facets' ? detectMarks(text, 0, text.length, 'prose') : [];
  const facets = marks.flatMap(({ start, end, runType, text: tag = '' }): Facet[] => {
    const range = {
      byteStart: Buffer.byteLength(text.slice(0, start)),
      byteEnd: Buffer.byteLength(text.slice(0, end)),
    };
    if (runType.kind === 'url') return [{ ...range, kind: 'link', url: runType.url }];
    return runType.kind === 'tag' ? [{ ...range, kind: 'tag', tag: tag.slice(1) }] : [];
  });
  return { text, facets };
}
