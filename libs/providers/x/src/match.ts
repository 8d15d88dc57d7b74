import { unescape as decodePercent } from 'node:querystring';
import { domainToUnicode } from 'node:url';
import type { UnconfirmedWrite, Upload } from '@tgmirror/provider-sdk';
import type { XPost } from './post.ts';
import { removeForbiddenCharacters } from './text.ts';

const HTML_ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };
const MEDIA_PAGE = /\/(?:photo|video)\/\d+$/;

/** Captures the host and the rest of anything URL-like. Both compared texts are normalized, so overmatching is safe. */
const URL_LIKE = /(?<![\p{L}\p{N}-])([\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+)([/?#:]\S*)?/gu;

/** Whether the write would have produced exactly `post`. */
export function matchesWrite({ draft, previous }: UnconfirmedWrite, post: XPost): boolean {
  if (post.isRepost) return false;
  const version = post.history.indexOf(post.id);
  const hasExpectedLineage = previous
    ? post.history.slice(0, Math.max(version, 0)).includes(previous.id)
    : version <= 0 && post.parentId === draft.thread?.parent.id;
  // X may carry media over into an edit that has no uploads.
  const hasMedia = (previous && draft.uploads.length === 0) || hasUploads(post, draft.uploads);
  return hasExpectedLineage && hasMedia && hasText(post, draft.part.text);
}

/** The text of `post` with its links expanded, and without X's media link and the @names before a reply. */
export const getPostText = (post: XPost): string =>
  expandLinks(unescapeHtml(post.text.slice(post.textStart)), post, '').trim();

function hasUploads({ mediaKeys }: XPost, uploads: Upload[]): boolean {
  const isAttached = ({ id, meta }: Upload): boolean =>
    mediaKeys.some((key) => key === meta?.key || key.endsWith(`_${id}`));
  return mediaKeys.length === uploads.length && uploads.every(isAttached);
}

/** Whether a long post's text is escaped or has the leading @names is undocumented, so every variant is compared. */
function hasText(post: XPost, sent: string): boolean {
  const texts = [post.text, post.text.slice(post.textStart)];
  const candidates = [...texts.map(unescapeHtml), ...(post.isNote ? texts : [])];
  const expected = normalizeText(removeForbiddenCharacters(sent));
  return candidates.some((text) => normalizeText(expandLinks(text, post, sent)) === expected);
}

const unescapeHtml = (text: string): string =>
  text.replace(/&(?:amp|lt|gt);/g, (entity) => HTML_ENTITIES[entity] ?? entity);

/** Removes X's media link and expands shortened links. Matches by string, as the unit of the offsets is undocumented. */
function expandLinks(text: string, { links, mediaKeys }: XPost, sent: string): string {
  const mediaLink = links.find(
    (link) =>
      mediaKeys.length > 0 && text.endsWith(link.url) && (link.media_key || MEDIA_PAGE.test(link.expanded_url ?? '')),
  );
  const shortened = links.filter(({ url }) => !sent.includes(url)).sort((a, b) => b.url.length - a.url.length);
  return shortened.reduce(
    (restored, { url, expanded_url }) => restored.replaceAll(url, () => expanded_url ?? url),
    mediaLink ? text.slice(0, -mediaLink.url.length) : text,
  );
}

/** Normalizes the URL parts that X may change: the scheme, the host's case, a trailing slash and percent-encoding. */
function normalizeText(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/https?:\/\//gi, '')
    .replace(URL_LIKE, (_, host: string, rest = '') => {
      const path = decodePercent(rest).replace(/\/(?![\p{L}\p{N}])/gu, '');
      return (domainToUnicode(host) || host.toLowerCase()) + path;
    })
    .normalize()
    .trim();
}
