import { NO_PROXY_VALUE, PROXY_URL_ADVICE, parseProxyUrl } from '@tgmirror/base';
import * as z from 'zod';
import { getChatSelectorAdvice, parseChatSelector } from './chat-selector.ts';

/** An http(s) URL without its trailing slash, so that a path can be appended. */
export const baseUrl = z
  .url({
    protocol: /^https?$/,
    error: (issue) => (issue.input ? 'use a full URL, starting with https://' : undefined),
  })
  .overwrite((url) => url.replace(/\/+$/, ''));

export const secret = z.string().trim().min(1);

export const bearerToken = secret.regex(/^[!-~]*$/, 'use only ASCII letters, digits and punctuation, without spaces');

export const botToken = secret.regex(
  /^\d+:[\w-]+$/,
  'use the whole token from @BotFather: digits, a colon, then letters',
);

export const webhookSecret = secret.regex(/^[\w-]{0,256}$/, 'Telegram allows up to 256 of A-Z, a-z, 0-9, _ and -');

export const redisUrl = z
  .string()
  .trim()
  .refine(
    (url) => /^rediss?:\/\/[^/?#]+(\/\d*)?(\?[^#]*)?$/.test(url) && URL.canParse(url),
    'use a URL such as redis://127.0.0.1:6379 (rediss:// for TLS); percent-encode any / ? or # in its password',
  );

/** Validation also registers the URL's password as a secret. */
export const proxy = z
  .string()
  .trim()
  .overwrite((value) => (value.toLowerCase() === NO_PROXY_VALUE ? NO_PROXY_VALUE : value))
  .refine((value) => value === NO_PROXY_VALUE || parseProxyUrl(value) !== undefined, PROXY_URL_ADVICE)
  .optional()
  .describe(`An http://, https:// or socks5:// proxy URL, or ${NO_PROXY_VALUE} for no proxy`);

/** After parsing: a chat id, or a lower-case username without `@`. */
export const chat = z.union([z.int(), z.string()]).transform((input, context) => {
  const selector = parseChatSelector(input);
  if (selector === undefined) context.addIssue(getChatSelectorAdvice(input));
  return selector ?? z.NEVER;
});

/** After parsing: lower case and without `#`, as posts' hashtags are compared. */
export const hashtag = z
  .string()
  .overwrite((tag) => tag.trim().replace(/^#/, '').normalize().toLowerCase())
  .regex(/^[\p{L}\p{M}\p{N}_·\u200c]+$/u, 'a hashtag is one word of letters, digits and _; list several as [one, two]');

/** After parsing: in its canonical letter case. */
export const languageTag = z
  .string()
  .trim()
  .refine((tag) => canonicalizeLanguageTag(tag) !== undefined, 'use a language tag, such as en, uk or pt-BR')
  .overwrite((tag) => canonicalizeLanguageTag(tag) ?? tag);

export const footer = z
  .string()
  .refine(
    (text) => !/\{(?!(?:link|channel|author)\})\s*\w+\s*\}/.test(text),
    'the only placeholders are {link}, {channel} and {author}',
  );

function canonicalizeLanguageTag(input: string): string | undefined {
  const [language = '', ...subtags] = input.toLowerCase().split(/[-_]/);
  if (!/^[a-z]{2,3}$/.test(language) || !subtags.every((subtag) => /^[a-z\d]{2,8}$/.test(subtag))) return undefined;
  return [language, ...subtags.map(canonicalizeSubtag)].join('-');
}

function canonicalizeSubtag(subtag: string): string {
  if (subtag.length === 2) return subtag.toUpperCase();
  return subtag.length === 4 ? subtag.replace(/^./, (first) => first.toUpperCase()) : subtag;
}
