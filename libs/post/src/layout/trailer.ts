import type { TextRun } from '../post.ts';
import { getSegmentText, sliceSegments } from '../segments.ts';

const MAX_TRAILER_LENGTH = 500;
const MAX_SIGNATURE_LINE_COUNT = 4;
const MAX_SIGNATURE_LINE_LENGTH = 90;
const MAX_NOTE_LENGTH = 40;

/** Words, with the spaces and commas between them. */
const PHRASE = /[\p{L}\p{N}@#"«»“”„]+(?:[ ,]+[\p{L}\p{N}@#"«»“”„]+)*/gu;

// These patterns match the result of `toMask`.
const TAG_LINE = /^[^x@#]*#[^x@]*$/;
const TAGS_AFTER_SENTENCE = /(?<=[.!?…。؟]) +#[# ]*$/;

/** The end of a body that is not its content, as offsets in the body's text. */
export interface Trailer {
  /** Where the hashtags and the signature start, with the white space before them. */
  start: number;
  /** The last block of hashtags, with the white space before it. */
  tags?: { start: number; end: number };
}

/** Finds the closing lines of `body` that are hashtags, or short lines with a link. The first line is never one. */
export function findTrailer(body: readonly TextRun[]): Trailer {
  const skippedLength = Math.max(0, getSegmentText(body).length - MAX_TRAILER_LENGTH);
  const mask = 'x'.repeat(skippedLength) + sliceSegments(body, skippedLength).map(toMask).join('');
  const trailer: Trailer = { start: findNoteBelowTags(mask) ?? mask.length };
  let signatureLineCount = 0;
  while (trailer.start > 0) {
    const end = trailer.start;
    const lineStart = mask.lastIndexOf('\n', end - 1) + 1;
    const line = mask.slice(lineStart, end);
    const isTagLine = lineStart > 0 && TAG_LINE.test(line);
    const tagsLength = isTagLine ? line.length : (TAGS_AFTER_SENTENCE.exec(line)?.[0].length ?? 0);
    const isSignature = lineStart > 0 && isSignatureLine(line) && signatureLineCount++ < MAX_SIGNATURE_LINE_COUNT;
    if (tagsLength === 0 && !isSignature) break;
    trailer.start = mask.slice(0, end - (tagsLength || line.length)).trimEnd().length;
    if (tagsLength > 0 && (!trailer.tags || trailer.tags.start === end)) {
      trailer.tags = { start: trailer.start, end: trailer.tags?.end ?? end };
    }
  }
  return trailer;
}

/** Returns the offset of the line break before a short last line, such as a date, directly below a block of hashtags. */
function findNoteBelowTags(mask: string): number | undefined {
  const lines = mask.split('\n');
  const note = lines.pop() ?? '';
  if (note.length > MAX_NOTE_LENGTH || /[#@.!?…。؟]/.test(note)) return undefined;
  // Hashtags that are headings come singly, or in several blocks.
  const block = lines.slice(lines.findIndex((line) => TAG_LINE.test(line)));
  const isLastBlock = block.every((line) => TAG_LINE.test(line)) && /# +#/.test(block.join(' '));
  return isLastBlock ? mask.length - note.length - 1 : undefined;
}

function isSignatureLine(line: string): boolean {
  return line.length <= MAX_SIGNATURE_LINE_LENGTH && (/[@#]/.test(line) || !line.includes('x'));
}

/** Returns a string of the same length, with `#` for a hashtag, `@` for a link or a mention, and `x` for a phrase. */
function toMask({ kind, text }: TextRun): string {
  if (kind === 'tag') return '#'.repeat(text.length);
  if (kind !== 'text') return text.replace(/\S+/g, (word) => '@'.repeat(word.length));
  return text.replace(PHRASE, (phrase) => 'x'.repeat(phrase.length));
}
