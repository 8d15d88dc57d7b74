import type { PartView, TextRunView } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { formatKey } from '../ui/format.ts';
import { ExternalLink, PostText } from '../ui/text.tsx';
import { Thumbnail } from './thumbnail.tsx';

const URL_PATTERN = /(https?:\/\/\S*[^\s.,;:!?)])/;

/** A network without link facets links the URLs in a text by itself. Parsed markup, which has `styles`, has its links. */
function linkUrls(run: TextRunView): TextRunView[] {
  if (run.url || run.styles) return [run];
  return run.text.split(URL_PATTERN).map((text, index) => (index % 2 === 0 ? { text } : { text, url: text }));
}

/** One post on a network, as its readers see it. */
export function Part({ part: { runs, content_warning, media, card_url } }: { part: PartView }): VNode {
  return (
    <>
      {content_warning && (
        <p class="content-warning" data-tone="warning" dir="auto">
          Content warning: {content_warning}
        </p>
      )}
      <PostText runs={runs.flatMap(linkUrls)} />
      {media.length > 0 && (
        <div class="gallery">
          {media.map(({ kind, alt, thumbnail }) => (
            <figure key={thumbnail}>
              <Thumbnail src={thumbnail} alt={alt ?? formatKey(kind)} />
              {kind !== 'image' && <figcaption>{formatKey(kind)}</figcaption>}
            </figure>
          ))}
        </div>
      )}
      {card_url && (
        <ExternalLink url={card_url} class="link-card muted">
          Link card: {card_url}
        </ExternalLink>
      )}
    </>
  );
}
