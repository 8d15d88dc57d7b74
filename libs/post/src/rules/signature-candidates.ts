import type { Post, TextRun } from '../post.ts';
import { getSegmentText, sliceSegments, trimSegments } from '../segments.ts';
import { removeUnintendedLink } from '../visible-body.ts';

/** A signature is among this many last lines of a post, or is its first line. */
const TRAILING_LINE_COUNT = 4;
const MAX_SIGNATURE_LENGTH = 200;

/** The end of a sentence, as the source of a pattern. A signature may follow it on the last line. */
export const SENTENCE_END = '[.!?…؟»”)] ';
const LAST_SENTENCE_END = new RegExp(`^.*${SENTENCE_END}`, 's');

/** A line that may be a signature. */
export interface SignatureCandidate {
  post: Post;
  runs: TextRun[];
  text: string;
  /** `edge`: at the start or end of a longer post. `inline`: after the last sentence. `inner`: anywhere else. */
  position: 'edge' | 'inline' | 'inner';
}

export function listSignatureCandidates(post: Post): SignatureCandidate[] {
  const lines = splitIntoLines(post.body.map(removeUnintendedLink));
  const candidates = lines.map((runs, index) => {
    const isEdge = lines.length > 1 && (index === 0 || index >= lines.length - TRAILING_LINE_COUNT);
    return createCandidate(post, runs, isEdge ? 'edge' : 'inner');
  });
  const lastLine = lines.at(-1) ?? [];
  const sentenceEnd = LAST_SENTENCE_END.exec(getSegmentText(lastLine))?.[0].length;
  const tail = sentenceEnd === undefined ? [] : trimSegments(sliceSegments(lastLine, sentenceEnd));
  // A tail whose link began before it is the end of a label.
  const isWholeLink = (run: TextRun): boolean => run.kind === 'text' || post.body.includes(run);
  if (tail.some((run) => run.kind !== 'text') && tail.every(isWholeLink)) {
    candidates.push(createCandidate(post, tail, 'inline'));
  }
  return candidates.filter(({ text }) => text.length <= MAX_SIGNATURE_LENGTH);
}

function createCandidate(post: Post, runs: TextRun[], position: SignatureCandidate['position']): SignatureCandidate {
  return { post, runs, text: getSegmentText(runs), position };
}

/** Returns the non-empty lines, trimmed. A line break inside a link's label does not end a line. */
function splitIntoLines(runs: readonly TextRun[]): TextRun[][] {
  const lines: TextRun[][] = [[]];
  for (const run of runs) {
    const [first = '', ...rest] = run.text.split(run.kind === 'link' ? /^\s*\n|\n\s*$/ : '\n');
    lines.at(-1)?.push(rest.length === 0 ? run : { ...run, text: first });
    for (const text of rest) lines.push([{ ...run, text }]);
  }
  return lines.map(trimSegments).filter((line) => line.length > 0);
}
