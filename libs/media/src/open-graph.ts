import { MIMEType } from 'node:util';
import { decodeBuffer } from 'encoding-sniffer';
import { Parser } from 'htmlparser2';

export interface PageSummary {
  title: string;
  description: string;
  /** The unmodified attribute value, which may be a relative URL. */
  imageUrl?: string;
}

const MAX_TITLE_LENGTH = 300;
const MAX_DESCRIPTION_LENGTH = 1000;
/** Parsing blocks the event loop and is quadratic in the nesting depth. A page's head has far fewer tags than this. */
const MAX_TAG_COUNT = 5000;

/**
 * Reads the Open Graph tags, with the standard tags as fallback. Returns undefined if `body` is not HTML with a title.
 */
export function parsePageSummary(body: Buffer, contentType = 'text/html'): PageSummary | undefined {
  const type = new MIMEType(contentType);
  if (type.essence !== 'text/html' && type.essence !== 'application/xhtml+xml') return undefined;
  const charset = type.params.get('charset') ?? undefined;
  const tags = parseTags(decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: 'utf-8' }));
  const findFirstTag = (...names: string[]): string | undefined => names.map((name) => tags.get(name)).find(Boolean);
  const title = toTruncatedLine(findFirstTag('og:title', 'twitter:title', '<title>'), MAX_TITLE_LENGTH);
  if (!title) return undefined;
  return {
    title,
    description: toTruncatedLine(
      findFirstTag('og:description', 'twitter:description', 'description'),
      MAX_DESCRIPTION_LENGTH,
    ),
    imageUrl: findFirstTag('og:image', 'og:image:secure_url', 'og:image:url', 'twitter:image'),
  };
}

/** Returns the first value of each meta tag by name, and the first title under the key `<title>`. */
function parseTags(html: string): Map<string, string> {
  const tags = new Map<string, string>();
  const addTag = (name: string | undefined, value: string | undefined): void => {
    if (name && value?.trim() && !tags.has(name)) tags.set(name, value.trim());
  };
  let text = '';
  let tagCount = 0;
  const parser: Parser = new Parser({
    onopentag(tag, { property, name, content }) {
      if (tag === 'meta') addTag((property ?? name)?.toLowerCase(), content);
      if (++tagCount === MAX_TAG_COUNT) parser.pause();
      text = '';
    },
    ontext(chunk) {
      text += chunk;
    },
    onclosetag(tag) {
      if (tag === 'title') addTag('<title>', text);
    },
  });
  parser.end(html);
  return tags;
}

function toTruncatedLine(text: string | undefined, maxLength: number): string {
  const line = (text ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}
