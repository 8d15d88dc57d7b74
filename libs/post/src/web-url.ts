const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d)/i;
const PLAIN_URL = /^https?:\/\/[\w\-.~:/?#[\]@!$&'()*+,;=%]+$/;
const MAX_LABEL_LENGTH = 32;

export const addDefaultScheme = (text: string): string => (SCHEME.test(text) ? text : `https://${text}`);

/** Returns the http(s) URL for `text`, unchanged if it is already valid. Returns undefined for anything else. */
export function normalizeWebUrl(text: string): string | undefined {
  const absoluteUrl = addDefaultScheme(text);
  if (!/^https?:\/\//i.test(absoluteUrl) || !URL.canParse(absoluteUrl)) return undefined;
  const isEmail = absoluteUrl !== text && /^[^/]*@/.test(text);
  if (isEmail) return undefined;
  return PLAIN_URL.test(absoluteUrl)
    ? absoluteUrl
    : new URL(absoluteUrl).href.replace(/[ "<>\\^`{|}]/g, encodeURIComponent);
}

/** Shortens a long URL to its host and a path prefix. The host is never truncated, so readers see the destination. */
export function shortenUrlLabel(text: string, removesWww: boolean): string {
  if (text.length <= MAX_LABEL_LENGTH) return text;
  const [, www = '', domain = '', path = ''] = /^(?:https?:\/\/)?(www\.)?([^/?#]*)(.*)$/is.exec(text) ?? [];
  const host = removesWww ? domain : www + domain;
  const maxPathLength = Math.max(MAX_LABEL_LENGTH - host.length, 2);
  const characters = [...path];
  return characters.length <= maxPathLength
    ? host + path
    : `${host}${characters.slice(0, maxPathLength - 1).join('')}…`;
}

/** A URL that Mastodon and X both link in full, whatever their lists of top-level domains and of URL characters. */
const UNAMBIGUOUS_URL =
  /http(?<=(?:^|\s|\s\()http)s?:\/\/(?:[a-z\d]{1,30}(?:-[a-z\d]{1,30})?\.){1,4}(?:com|org|net|me|io|ru|ua|de|ir)(?:\/(?:[\w./%-]{0,500}[\w/])?(?:\?[\w=&%-]{0,500}\w)?)?(?=\)?(?:\s|$))/g;

/** Replaces each unambiguous URL by `urlLength` letters, so that a length check rarely needs a URL parser. */
export const maskUnambiguousUrls = (text: string, urlLength: number): string =>
  text.includes('://') ? text.replace(UNAMBIGUOUS_URL, 'x'.repeat(urlLength)) : text;
