import { lazy } from '@tgmirror/base';
import type { LinkPlacement } from '../hidden-links.ts';
import type { ThreadLayout } from '../part.ts';
import { getSegmentText } from '../segments.ts';
import type { Span } from '../span.ts';
import { splitGreedily, truncateThread } from '../thread.ts';
import { arrangeWhole, joinSections, listArrangements, type Sections, type SpanRenderer } from './arrangements.ts';
import { rankTruncationOffsets } from './break-candidates.ts';
import { planThread, type ThreadConstraints } from './plan-thread.ts';

/** A longer text rarely fits one part, and if it does, `planThread` finds that too. */
const MAX_CODE_UNITS_PER_CHARACTER = 3;

/** Returns the text of each part, or undefined if the whole text needs more than `maxParts`. */
export function divideIntoParts(
  sections: Sections,
  placements: LinkPlacement[],
  renderer: SpanRenderer,
  constraints: ThreadConstraints,
): { texts: Span[][]; layout?: ThreadLayout } | undefined {
  const { fits, capacity, maxParts, publishedLayout } = constraints;
  const getWhole = lazy(() => arrangeWhole(sections, placements[0] ?? 'inline', renderer));
  if (getSegmentText(sections.body).length <= capacity * MAX_CODE_UNITS_PER_CHARACTER) {
    const whole = getWhole();
    if (whole.length === 0) return { texts: [] };
    if (!publishedLayout?.breaks.length && fits(whole)) return { texts: [whole] };
  }
  const planWith = (allowed: LinkPlacement[]): ReturnType<typeof planThread> =>
    planThread(
      allowed.flatMap((placement) => listArrangements(sections, placement, renderer)),
      constraints,
    );
  // Footnotes repeat their words, so a text that exceeds `maxParts` with them may fit without.
  const plan = planWith(placements) ?? (placements[0] === 'footnote' ? planWith(['inline']) : undefined);
  if (plan) return plan;
  // Greedy splitting also divides a link or a grapheme that is longer than a part.
  const texts = splitGreedily(getWhole(), [], maxParts, fits);
  return texts && { texts };
}

/** Returns `maxParts` parts. The last ends with an ellipsis and a note, and with the footer if that fits too. */
export function truncateIntoParts(
  sections: Sections,
  notes: Record<'withFooter' | 'withoutFooter', Span[]>,
  placements: LinkPlacement[],
  renderer: SpanRenderer,
  { fits, maxParts }: ThreadConstraints,
): Span[][] {
  // Footnotes would be cut off. The note leads to the original, which has the links.
  const placement = placements[0] === 'inline' ? 'inline' : 'text';
  const text = arrangeWhole({ ...sections, footer: [], note: [] }, placement, renderer);
  const suffixes = [joinSections(renderer.toSpans(sections.footer), notes.withFooter), notes.withoutFooter];
  return truncateThread(text, suffixes, maxParts, fits, rankTruncationOffsets);
}
