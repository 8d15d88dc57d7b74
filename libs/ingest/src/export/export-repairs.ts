/** An escaped backslash, Telegram Desktop's `\xNN`, or the beginning of either at the very end. */
const ESCAPE = /\\(?:\\|x([\da-f]{2})|((?:x[\da-f]?)?)$)/gi;
/** A `document_id` line whose value is a path, a note or nothing, without quotation marks. */
const UNQUOTED_EMOJI_ID = /(\n[ \t]*"document_id": ?)(?![ "{[])[^"\r\n]*?(?=,?\r?\n)/g;
const MAX_EMOJI_ID_LINE_LENGTH = 1024;

/** Corrects the invalid JSON that Telegram Desktop writes, in a stream of text. Keeps the line numbers. */
export function repairExportJson(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  return repairEscapes(removeUnquotedEmojiIds(chunks));
}

/** Control characters are written as `\xNN`. */
async function* repairEscapes(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let remainder = '';
  for await (const chunk of chunks) {
    const text = remainder + chunk;
    remainder = '';
    yield text.replace(ESCAPE, (match, hex?: string, unfinished?: string) => {
      if (unfinished === undefined) return hex ? `\\u00${hex}` : match;
      remainder = match;
      return '';
    });
  }
}

/** Version 4.1 does not quote the id of a custom emoji. The import does not use that id. */
async function* removeUnquotedEmojiIds(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let lastLine = '';
  for await (const chunk of chunks) {
    const text = (lastLine + chunk).replace(UNQUOTED_EMOJI_ID, '$1""');
    const lineStart = text.lastIndexOf('\n');
    const end = lineStart < 0 || text.length - lineStart > MAX_EMOJI_ID_LINE_LENGTH ? text.length : lineStart;
    lastLine = text.slice(end);
    yield text.slice(0, end);
  }
  yield lastLine;
}
