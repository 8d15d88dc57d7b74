import { DAY } from '@tgmirror/base';
import { BenchmarkEnvironment } from './environment.ts';
import { FIRST_HISTORY_ID, seedFinishedPublications } from './history.ts';
import { collectSamples, formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { sendRequest } from './product.ts';
import { findLongestPost, loadRealPosts, type PostContent, SAMPLE_RULES, samplePosts } from './real-posts.ts';

const MESSAGE_COUNTS = [100, 30_000];

type PageRequest = [name: string, path: string, body?: unknown];

function listRequests(posts: PostContent[]): PageRequest[] {
  const words = posts.flatMap(({ text }) => text.match(/\p{L}{3,}/gu) ?? []);
  const wordsByFrequency = [...Map.groupBy(words, (word) => word).values()].sort((a, b) => b.length - a.length);
  const [commonWord, rareWord] = [wordsByFrequency.at(0)?.[0], wordsByFrequency.at(-1)?.[0]];
  const midnights = Array.from({ length: 15 }, (_, day) => (Math.ceil(Date.now() / DAY) - 14 + day) * DAY);
  return [
    ...['overview', 'accounts', 'choices', 'posts'].map((name): PageRequest => [name, name]),
    ['activity', `activity?midnights=${midnights}`],
    ['posts of a chat', 'posts?chat=@channel_0'],
    ['failed posts', 'posts?status=failed'],
    ['search for a common word', `posts?query=${commonWord}`],
    ['search for a rare word', `posts?query=${rareWord}`],
    ['search among failed posts', `posts?query=${commonWord}&status=failed`],
    ['the longest post', `post?ref=@channel_0/${FIRST_HISTORY_ID + posts.indexOf(findLongestPost(posts))}`],
    ['comparison of rules', 'comparison', { from: '@channel_0', index: 0, changes: SAMPLE_RULES }],
  ];
}

/** Times each of the console's requests, on a store of real posts. */
export async function benchmarkConsole(report: Reporter): Promise<void> {
  const allPosts = loadRealPosts();
  for (const messageCount of MESSAGE_COUNTS) {
    await BenchmarkEnvironment.use({ channelCount: 1 }, async (environment) => {
      const posts = samplePosts(allPosts, Math.min(messageCount, allPosts.length));
      await seedFinishedPublications(environment, messageCount, { posts });
      const { url } = await environment.startService(['daemon']);
      const results: string[] = [];
      for (const [name, path, body] of listRequests(posts)) {
        const durations = await collectSamples(7, () => measureMs(() => sendRequest(`${url}/page/${path}`, body)));
        results.push(`${name}: ${formatNumber(getMedian(durations))} ms`);
      }
      report({ title: `The console, with ${messageCount} real posts on three networks`, result: results.join('\n  ') });
    });
  }
}
