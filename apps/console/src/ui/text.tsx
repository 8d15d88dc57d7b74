import type { TextRunView } from '@tgmirror/operations';
import type { ComponentChildren, VNode } from 'preact';

const INLINE_TOKEN_PATTERN = /(`[^`]+`|https?:\/\/[^\s]*[^\s.,;:)]|\d{4}-\d\d-\d\dT[\d:.]+Z)/;

/** Shows `iso` in the browser's time zone, with the date unless it is today. */
export function Time({ iso, hasSeconds }: { iso: string; hasSeconds?: boolean }): VNode {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return <>{iso}</>;
  return (
    <time dateTime={iso} title={titleFormat.format(date)}>
      {getTimeFormat(date.toDateString() !== new Date().toDateString(), hasSeconds).format(date)}
    </time>
  );
}

const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** Cached, because creating a format is slow. */
function getTimeFormat(hasDate: boolean, hasSeconds = false): Intl.DateTimeFormat {
  const key = `${hasDate} ${hasSeconds}`;
  const options = { dateStyle: hasDate ? 'medium' : undefined, timeStyle: hasSeconds ? 'medium' : 'short' } as const;
  const format = timeFormats.get(key) ?? new Intl.DateTimeFormat(undefined, options);
  timeFormats.set(key, format);
  return format;
}

const titleFormat = getTimeFormat(true, true);

interface ExternalLinkProps {
  url: string | null | undefined;
  class?: string;
  title?: string;
  children: ComponentChildren;
}

/** A link if `url` is http(s), otherwise a span with the same content. */
export function ExternalLink({ url, title, ...props }: ExternalLinkProps): VNode {
  if (!url || !/^https?:\/\//i.test(url)) return <span {...props} />;
  return <a {...props} href={url} title={title} target="_blank" rel="noreferrer" />;
}

/** Converts the backticked commands, URLs and ISO times in a message from tgmirror to elements. */
export function Message({ text }: { text: string }): VNode {
  const nodes = text.split(INLINE_TOKEN_PATTERN).map((token, index) => {
    if (index % 2 === 0) return token;
    if (token.startsWith('`')) return <code key={token}>{token.slice(1, -1)}</code>;
    if (!token.startsWith('http')) return <Time key={token} iso={token} />;
    return (
      <ExternalLink key={token} url={token}>
        {token}
      </ExternalLink>
    );
  });
  return <>{nodes}</>;
}

/** A post's text, with its links and styles. */
export function PostText({ runs }: { runs: TextRunView[] }): VNode | null {
  if (runs.length === 0) return null;
  return (
    <p class="text" dir="auto">
      {runs.map(renderRun)}
    </p>
  );
}

function renderRun({ text, url, styles = [] }: TextRunView): ComponentChildren {
  const content = styles.length > 0 ? <span data-styles={styles.join(' ')}>{text}</span> : text;
  if (!url) return content;
  return (
    <ExternalLink url={url} title={url}>
      {content}
    </ExternalLink>
  );
}
