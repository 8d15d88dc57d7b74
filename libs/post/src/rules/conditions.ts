import type { RuleCondition } from '@tgmirror/config';
import type { Post } from '../post.ts';
import { getSegmentText } from '../segments.ts';
import { removeUnintendedLink } from '../visible-body.ts';
import { getMatcher } from './matcher.ts';
import { cacheByPost } from './post-cache.ts';

/** A route's `include` and `exclude`. */
export interface FilterRules {
  include?: RuleCondition[];
  exclude?: RuleCondition[];
}

/** Returns why `rules` reject `post`, or undefined if they accept it. They see the text before any replacement. */
export function checkFilterRules(post: Post, { include = [], exclude = [] }: FilterRules): string | undefined {
  const excluding = exclude.find((condition) => matchesCondition(post, condition));
  if (excluding) return `The post matches the route's exclude rule ${formatRule(excluding)}.`;
  if (include.length === 0 || include.some((condition) => matchesCondition(post, condition))) return undefined;
  return `The post matches none of the route's include rules: ${include.map(formatRule).join(', ')}.`;
}

export const matchesCondition: (post: Post, condition: RuleCondition) => boolean = cacheByPost(evaluateCondition);

function evaluateCondition(post: Post, { text, url, forwarded, sender, kind }: RuleCondition): boolean {
  return (
    (forwarded === undefined || forwarded === Boolean(post.isForwarded ?? post.forwardedFrom)) &&
    (kind === undefined || (post.kinds ?? ['text']).some((postKind) => kind.includes(postKind))) &&
    (sender === undefined || matchesSender(post, sender)) &&
    (url === undefined || listUrls(post).some((postUrl) => containsMatch(postUrl, url))) &&
    (text === undefined || containsMatch(getSegmentText(post.body.map(removeUnintendedLink)), text))
  );
}

/** Formats a rule as a YAML flow mapping, as the configuration file would have it. */
function formatRule(rule: object): string {
  const entries = Object.entries(rule).filter(([, value]) => value !== undefined);
  return `{ ${entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(', ')} }`;
}

const containsMatch = (text: string, value: string): boolean => getMatcher(value, { ignoreCase: true }).test(text);

function listUrls({ body, previewUrl }: Post): string[] {
  return [...body.flatMap((run) => ('url' in run ? run.url : [])), ...(previewUrl ? [previewUrl] : [])];
}

function matchesSender({ sender, chatId, chatUsername, author }: Post, expected: string): boolean {
  const { id, username } = sender ?? { id: chatId, username: chatUsername };
  const names = [String(id), username, username && `@${username}`, author];
  return names.some((name) => name?.toLowerCase() === expected.toLowerCase());
}
