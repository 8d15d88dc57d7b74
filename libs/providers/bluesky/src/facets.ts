import type { Facet } from '@tgmirror/post';
import { getProfileUrl, normalizeHandle } from './record-location.ts';
import { isWithinLimit, type TextLimit } from './text.ts';

const TAG_LIMIT: TextLimit = { graphemes: 64, bytes: 640 };

/** The lexicon's `uri` format. */
const URI = /^\w+:(?:\/\/)?[^\s/]\S*$/;

/** The DIDs of a part's mentions, by the byte at which each starts. A mention without one becomes a profile link. */
export type MentionDids = ReadonlyMap<number, string>;

/** Converts `facets` to record form. A facet for which the server would reject the post is dropped. */
export function toRecordFacets(facets: Facet[], mentionDids: MentionDids): object[] {
  return facets.flatMap((facet) => {
    const feature = toFeature(facet, mentionDids);
    return feature ? { index: { byteStart: facet.byteStart, byteEnd: facet.byteEnd }, features: [feature] } : [];
  });
}

/** Returns `url` in the lexicon's `uri` format; undefined if it cannot be converted. */
export function toRecordUri(url: string): string | undefined {
  if (URI.test(url)) return url;
  const escaped = URL.canParse(url) ? new URL(url).href : '';
  return URI.test(escaped) ? escaped : undefined;
}

function toFeature(facet: Facet, mentionDids: MentionDids): object | undefined {
  switch (facet.kind) {
    case 'link':
      return createLinkFeature(facet.url);
    case 'tag':
      return isWithinLimit(facet.tag, TAG_LIMIT) ? { $type: 'app.bsky.richtext.facet#tag', tag: facet.tag } : undefined;
    case 'mention': {
      const did = mentionDids.get(facet.byteStart);
      return did
        ? { $type: 'app.bsky.richtext.facet#mention', did }
        : createLinkFeature(getProfileUrl(normalizeHandle(facet.handle)));
    }
  }
}

function createLinkFeature(url: string): object | undefined {
  const uri = toRecordUri(url);
  return uri ? { $type: 'app.bsky.richtext.facet#link', uri } : undefined;
}
