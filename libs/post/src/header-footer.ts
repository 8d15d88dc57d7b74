import { ZERO_WIDTH_SPACE } from './compose.ts';
import { joinLines } from './content.ts';
import type { Labels } from './labels.ts';
import type { Post, PublicSource, TextRun } from './post.ts';
import { createTextRun, parseRuns, removeUnprintable } from './runs.ts';
import { trimSegments } from './segments.ts';

// Text that tgmirror adds to the author's: the header and the footer.

export const hasLinkTo = (runs: readonly TextRun[], url: string | undefined): boolean =>
  runs.some((run) => 'url' in run && run.url === url);

export const createUrlRun = (url: string): TextRun => ({ kind: 'url', text: url, url });

/** Returns the lines that precede the text: the date of a late post, and whose words follow or are replied to. */
export function renderHeader(post: Post, labels: Labels, ownLinks: boolean, dateLine: string | undefined): TextRun[] {
  const { isForwarded, forwardedFrom, externalReply } = post;
  const renderLine = (label: string, source: PublicSource | undefined): TextRun[] =>
    source ? renderAttribution(label, source, ownLinks) : [createTextRun(`${label} ${labels.other_chat}`)];
  return joinLines([
    dateLine ? [createTextRun(dateLine)] : [],
    isForwarded || forwardedFrom ? renderLine(labels.forwarded, forwardedFrom) : [],
    externalReply ? renderLine(labels.reply, externalReply.source) : [],
  ]);
}

export function renderAttribution(label: string, source: PublicSource, ownLinks: boolean): TextRun[] {
  const title = createNameRun(source.title, ownLinks);
  return [createTextRun(`${label} `), ownLinks ? { kind: 'link', text: title.text, url: source.url } : title];
}

/** Parses `template` like a post, so its links, tags and mentions work. Placeholder values stay plain text. */
export function renderFooter(template: string | undefined, post: Post, ownLinks: boolean): TextRun[] {
  if (!template) return [];
  const placeholders: Record<string, TextRun> = {
    '{link}': post.url ? createUrlRun(post.url) : createTextRun(''),
    '{channel}': createNameRun(post.chatTitle ?? post.chatUsername ?? '', ownLinks),
    '{author}': createNameRun(post.author ?? '', ownLinks),
  };
  return trimSegments(
    template
      .split(/(\{(?:link|channel|author)\})/)
      .flatMap((token) => placeholders[token] ?? parseUntrimmedRuns(token)),
  );
}

function parseUntrimmedRuns(text: string): TextRun[] {
  const start = text.length - text.trimStart().length;
  const end = Math.max(start, text.trimEnd().length);
  return [
    createTextRun(removeUnprintable(text.slice(0, start))),
    ...parseRuns(text.slice(start, end)),
    createTextRun(removeUnprintable(text.slice(end))),
  ];
}

/** Unless `allowAutolink` is set, stops a name such as "Example.com" from becoming a link, which X charges for. */
function createNameRun(text: string, allowAutolink: boolean): TextRun {
  return createTextRun(
    allowAutolink
      ? removeUnprintable(text)
      : removeUnprintable(text).replace(/\.(?=\p{L}{2})/gu, `.${ZERO_WIDTH_SPACE}`),
  );
}
