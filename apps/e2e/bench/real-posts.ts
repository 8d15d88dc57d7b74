import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { joinRuns } from '@tgmirror/ingest';
import type { Message } from '@tgmirror/telegram';

export type PostContent = Pick<Message, 'entities' | 'link_preview_options'> & { text: string };

const MAX_TEXT_LENGTH = 4096;

/** Rules of each kind, as a news channel would have them. */
export const SAMPLE_RULES = {
  exclude: [{ text: 'erid:' }, { url: '/[?&]erid=/i' }, { text: String.raw`/#(ad|реклама)([^\p{L}]|$)/i` }],
  replace: [
    { find: 'Подписаться', with: '' },
    { find: String.raw`/^\W*@\w+ *$/m`, with: '' },
    { find: String.raw`/(\d+)%/`, with: '$1 %' },
  ],
};

/**
 * Returns the distinct texts of the Telegram Desktop exports in the directory `BENCH_EXPORTS`, one file after another.
 * Link previews are disabled, because the product would fetch a link card from the real site.
 */
export function loadRealPosts(): PostContent[] {
  const directory = process.env.BENCH_EXPORTS;
  const paths = directory ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
  const posts = new Map<string, PostContent>();
  for (const path of paths.filter((name) => name.endsWith('.json')).sort()) {
    for (const message of JSON.parse(readFileSync(join(directory ?? '', path), 'utf8')).messages ?? []) {
      const { text, entities } = joinRuns(message.text_entities ?? message.text ?? '');
      if (text.trim() && text.length <= MAX_TEXT_LENGTH)
        posts.set(text, { text, entities, link_preview_options: { is_disabled: true } });
    }
  }
  if (posts.size > 0) return [...posts.values()];
  throw new Error('Set BENCH_EXPORTS to a directory with Telegram Desktop JSON exports of channels that have posts.');
}

/** Returns `count` of `posts` at even intervals, repeating them if there are fewer. */
export const samplePosts = (posts: PostContent[], count: number): PostContent[] =>
  Array.from({ length: count }, (_, index) => posts[Math.floor((index * posts.length) / count)] ?? { text: '' });

export const findLongestPost = (posts: PostContent[]): PostContent =>
  posts.reduce((longest, post) => (post.text.length > longest.text.length ? post : longest));
