import { isPatternSyntax, type ReplaceRule } from '@tgmirror/config';
import type { Post, TextRun } from '../post.ts';
import { getSegmentText } from '../segments.ts';
import { getMatcher } from './matcher.ts';
import { listSignatureCandidates, SENTENCE_END, type SignatureCandidate } from './signature-candidates.ts';

const MIN_POST_COUNT = 3;
/** The share of the posts that a line must be in, if it addresses the reader or links to the channel itself. */
const MIN_PROMOTION_SHARE = 0.01;
/** A channel signs its posts only if some line has this share. Otherwise a rare call to action is its post's subject. */
const MIN_SIGNED_SHARE = 0.05;
/** The same, for any other line that consists only of links. */
const MIN_LINK_LINE_SHARE = 0.1;
/** The share of a line's occurrences that must have recurring link targets. "Read more" has a new one each time. */
const MIN_RECURRING_TARGET_SHARE = 0.9;
/** A longer line that links to the channel is a sentence. */
const MAX_OWN_LINK_LINE_LENGTH = 50;
/** A shorter literal could occur inside a sentence of a future post. */
const MIN_LITERAL_LENGTH = 16;

const createWordPattern = (...stems: string[]): RegExp =>
  new RegExp(String.raw`(?<!\p{L})(?:${stems.join('|')})`, 'iu');

const CALL_TO_ACTION = createWordPattern(
  String.raw`subscribe\b|(?:follow|join|support|read|contact) (?:us|our)\b|send (?:us )?(?:news|a tip)`,
  'подписаться|подпи(?:сывай|ши)(?:ся|сь|тесь)|(?:прислать|предложить) новость|чита(?:ть|йте) нас|поддержать (?:нас|канал)',
  'підписатис|підписуй(?:ся|тес)|підпиш(?:ис|іться)|(?:надіслати|прислати|запропонувати) новину|читайте нас|підтримати (?:нас|канал)',
  'عضویت|عضو شوید|دنبال کنید|اشترك|للاشتراك|تابعونا|تابعنا',
  'abonnier|abonnez|suscríb|síguenos|inscreva|iscriviti|abone ol|obuna bo',
);
const ATTRIBUTION = createWordPattern(
  String.raw`(?:sources?|via|photos?|video|credits?|by|источник|фото|видео|автор|джерело|відео)(?!\p{L})`,
  'منبع|المصدر|©',
);

/** The symbols before a line's words, such as an emoji that changes from post to post. */
const DECORATION_SOURCE = String.raw`[^\p{L}\p{N}@\n]*`;
const LEADING_DECORATION = new RegExp(`^${DECORATION_SOURCE}`, 'u');

/** Collects the recurring lines of a chat's posts. */
export class SignatureFinder {
  readonly #posts: Post[] = [];
  /** By their text without its decoration. */
  readonly #lines = new Map<string, SignatureCandidate[]>();

  add(post: Post): void {
    if (post.body.length > 0) this.#posts.push(post);
    for (const line of listSignatureCandidates(post)) {
      const key = toLineKey(line);
      this.#lines.getOrInsert(removeDecoration(key) || key, []).push(line);
    }
  }

  /** Returns a `replace` rule for each recurring line that promotes the channel, the most frequent first. */
  listSignatures(): { rule: ReplaceRule; text: string; posts: Post[] }[] {
    const posts = this.#posts;
    const signatures = [...this.#lines.values()].flatMap((group) => selectSignatures(group, posts.length));
    if (signatures.every((group) => group.length < posts.length * MIN_SIGNED_SHARE)) return [];
    const signedPosts = new Set(signatures.flat().flatMap((line) => (line.position === 'inline' ? [] : line.post)));
    return signatures
      .filter((group) => !group.every(({ position, post }) => position === 'inline' && signedPosts.has(post)))
      .sort((a, b) => b.length - a.length)
      .map((group) => ({
        rule: createRule(group, posts),
        text: group[0]?.text ?? '',
        posts: [...new Set(group.map(({ post }) => post))],
      }));
  }
}

const normalizeLine = (text: string): string => text.replaceAll('\ufe0f', '').replace(/\s{2,}|[^\S ]/g, ' ');
const toLineKey = ({ text }: SignatureCandidate): string => normalizeLine(text).toLowerCase();
const removeDecoration = (text: string): string => text.replace(LEADING_DECORATION, '');

/** Lines that differ only in their decoration are one signature if they qualify together, and otherwise judged apart. */
function selectSignatures(group: SignatureCandidate[], postCount: number): SignatureCandidate[][] {
  if (group.length < MIN_POST_COUNT) return [];
  if (isSignature(group, postCount)) return [group];
  return [...Map.groupBy(group, toLineKey).values()].filter((lines) => isSignature(lines, postCount));
}

/** A recurring sentence, such as "Take shelter", is content. Only a call to action or a line of links is boilerplate. */
function isSignature(group: SignatureCandidate[], postCount: number): boolean {
  const [line] = group;
  if (!line || group.length < MIN_POST_COUNT) return false;
  const count = new Set(group.filter(({ position }) => position !== 'inner').map(({ post }) => post)).size;
  if (count < Math.max(MIN_POST_COUNT, group.length / 2) || !hasRecurringTargets(group)) return false;
  const { text, runs, post } = line;
  const targets = listTargets(runs);
  const hasPlainWords = runs.some(
    ({ kind, text }) => (kind === 'text' || kind === 'tag') && /[\p{L}\p{N}]/u.test(text),
  );
  const isOwnLink =
    targets.length > 0 &&
    targets.every((target) => isChannelTarget(target, post)) &&
    text.length <= MAX_OWN_LINK_LINE_LENGTH;
  // A lead-in belongs to the link below it.
  const isCallToAction = CALL_TO_ACTION.test(text) && (targets.length > 0 || !/[:👇⬇][^\p{L}\p{N}]*$/u.test(text));
  if (isOwnLink || isCallToAction) return count >= postCount * MIN_PROMOTION_SHARE;
  return targets.length > 0 && !hasPlainWords && !ATTRIBUTION.test(text) && count >= postCount * MIN_LINK_LINE_SHARE;
}

function hasRecurringTargets(group: SignatureCandidate[]): boolean {
  const byTargets = Map.groupBy(group, ({ runs }) => listTargets(runs).join(' '));
  const recurring = [...byTargets.values()].filter(
    (lines) => lines.length >= Math.max(MIN_POST_COUNT, group.length / 10),
  );
  return recurring.flat().length >= group.length * MIN_RECURRING_TARGET_SHARE;
}

/** All invite links count as one target, because channels rotate them. */
function listTargets(runs: TextRun[]): string[] {
  const targets = runs.flatMap((run) => {
    if (run.kind === 'mention') return `t.me/${run.text.slice(1)}`;
    return 'url' in run
      ? run.url.replace(/^https?:\/\/|\/$/g, '').replace(/^t\.me\/(?:\+|joinchat\/).*/, 't.me/+')
      : [];
  });
  return [...new Set(targets.map((target) => target.toLowerCase()))];
}

/** The channel itself, or one whose name extends its name, such as its sports section or its bot. */
const isChannelTarget = (target: string, { chatUsername }: Post): boolean =>
  chatUsername !== undefined && new RegExp(String.raw`^t\.me/${RegExp.escape(chatUsername)}\w*$`, 'i').test(target);

/** A literal if that matches nothing but the signature, and otherwise a pattern that is anchored to its position. */
function createRule(group: SignatureCandidate[], posts: readonly Post[]): ReplaceRule {
  const [literal = '', ...otherSpellings] = new Set(group.map(({ text }) => normalizeLine(text)));
  const isInline = group.some(({ position }) => position === 'inline');
  // The configuration file would substitute a variable for `${`.
  const isPlain = literal.length >= MIN_LITERAL_LENGTH && !isPatternSyntax(literal) && !literal.includes('${');
  const isPhrase = isPlain && literal.includes(' ') && otherSpellings.length === 0 && !isInline;
  if (isPhrase && countMatches(literal, posts) === group.length) return { find: literal, with: '' };
  const source = toPatternSource(group);
  if (isInline) return { find: `/(^|${SENTENCE_END}) *${source} *$/im`, with: '$1' };
  return { find: `/^ *${source} *$/im`, with: '' };
}

function toPatternSource(group: SignatureCandidate[]): string {
  const isDecorationVaried = new Set(group.map(toLineKey)).size > 1;
  const texts = group.map(({ text }) => (isDecorationVaried ? removeDecoration(text) : text));
  return (isDecorationVaried ? DECORATION_SOURCE : '') + toTextSource(texts);
}

/** Allows for white space and emoji variants only if `texts` have some, to keep the pattern readable. */
function toTextSource(texts: string[]): string {
  const [text = ''] = texts;
  const escapeText = (literal: string): string => literal.replace(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`);
  const isUniform = !/[^\S ]/.test(text) && texts.every((other) => other.toLowerCase() === text.toLowerCase());
  if (isUniform) return escapeText(text);
  return escapeText(normalizeLine(text))
    .replaceAll(' ', String.raw`\s+`)
    .replace(/\p{Extended_Pictographic}/gu, String.raw`$&\uFE0F?`);
}

function countMatches(literal: string, posts: readonly Post[]): number {
  const matcher = getMatcher(literal);
  return posts.reduce((sum, post) => sum + [...matcher.iterateMatches(getSegmentText(post.body))].length, 0);
}
