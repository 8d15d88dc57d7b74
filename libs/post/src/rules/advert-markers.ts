import type { RuleCondition } from '@tgmirror/config';
import type { Post } from '../post.ts';
import { matchesCondition } from './conditions.ts';

/** The labels that advertising laws require. The most general come first. */
const LEGAL_MARKERS: RuleCondition[] = [
  { text: 'erid:' },
  { url: '/[?&]erid=/i' },
  { text: String.raw`/\berid[ =]+[a-z\d]{8}/i` },
  { text: String.raw`/(^|[^\p{L} ] *)Реклама[.,:]\s*(ООО|ОАО|ПАО|АО|АНО|ИП|ТОВ|ФОП|[Рр]екламодатель)[^\p{L}]/m` },
  { text: String.raw`/^[^\p{L}\n]*на правах реклам[ыи][^\p{L}\n]*$/im` },
];

/** Every legal marker contains one of these. The native engine finds them many times faster. */
const MARKER_STEMS = /erid|реклам/i;

const ADVERT_HASHTAGS = [
  ['ad', 'advert', 'advertisement', 'sponsored', 'promo'],
  ['реклама', 'промо', 'партнерский', 'партнёрский', 'партнерский_пост', 'партнёрский_пост'],
  ['تبلیغ', 'تبلیغات', 'رپورتاژ', 'إعلان_ممول'],
  ['werbung', 'anzeige', 'publicidad', 'publicité', 'publi', 'reklam', 'reklama', 'iklan', '广告'],
].flat();

/** A hashtag on a larger share of the posts is the channel's subject, not a label. */
const MAX_HASHTAG_SHARE = 0.5;

/** Returns an `exclude` condition for each advert marker that matches a post which no earlier marker matches. */
export function findAdvertMarkers(posts: readonly Post[]): { rule: RuleCondition; posts: Post[] }[] {
  const hashtagCounts = new Map<string, number>();
  for (const tag of posts.flatMap((post) => post.hashtags)) hashtagCounts.set(tag, (hashtagCounts.get(tag) ?? 0) + 1);
  const hashtagMarkers = ADVERT_HASHTAGS.filter((tag) => {
    const count = hashtagCounts.get(tag) ?? 0;
    return count > 0 && count <= posts.length * MAX_HASHTAG_SHARE;
  }).map((tag) => ({ text: String.raw`/#${tag}([^\p{L}\p{N}_]|$)/i` }));

  const candidates = posts.filter(
    ({ body, hashtags, previewUrl = '' }) =>
      hashtags.some((tag) => ADVERT_HASHTAGS.includes(tag)) ||
      MARKER_STEMS.test(previewUrl) ||
      body.some((run) => MARKER_STEMS.test('url' in run ? `${run.text} ${run.url}` : run.text)),
  );
  const covered = new Set<Post>();
  return [...LEGAL_MARKERS, ...hashtagMarkers].flatMap((rule) => {
    const matching = candidates.filter((post) => matchesCondition(post, rule));
    if (matching.every((post) => covered.has(post))) return [];
    for (const post of matching) covered.add(post);
    return { rule, posts: matching };
  });
}
