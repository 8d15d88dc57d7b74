import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BenchmarkEnvironment, stopProcess } from './environment.ts';
import { createHistoryUpdate, writeUpdatesFile } from './history.ts';
import type { Reporter } from './measurement.ts';
import { type OperationCase, timeOperations } from './operation-timer.ts';
import { runCommand } from './product.ts';
import { findLongestPost, loadRealPosts, type PostContent, SAMPLE_RULES, samplePosts } from './real-posts.ts';

const PREVIEWED_POST_COUNT = 1000;
const STORED_POST_COUNT = 5000;

function createPreviewCase(environment: BenchmarkEnvironment, subject: string, posts: PostContent[]): OperationCase {
  const updates = posts.map((_, index) => createHistoryUpdate(environment, index, { posts }));
  const file = join(environment.directory, 'preview.json');
  return {
    title: `\`preview\` of ${subject}, on three networks`,
    operation: 'preview',
    sampleCount: posts.length > 1 ? 1 : 3,
    prepare() {
      writeFileSync(file, JSON.stringify(updates));
      return { input: { updates }, args: [file] };
    },
  };
}

/** Times rendering, thread splitting and rules through `preview` and `rules suggest`. */
export function benchmarkPreview(report: Reporter): Promise<void> {
  const posts = loadRealPosts();
  const [longestPost, sample] = [findLongestPost(posts), samplePosts(posts, PREVIEWED_POST_COUNT)];
  return BenchmarkEnvironment.use({ channelCount: 1 }, async (environment) => {
    await runCommand(
      environment.directory,
      'ingest',
      await writeUpdatesFile(environment, 0, STORED_POST_COUNT, { posts }),
    );
    const { child, url } = await environment.startService(['daemon']);
    await timeOperations(report, environment, url, [
      createPreviewCase(environment, `a post of ${longestPost.text.length} characters`, [longestPost]),
      createPreviewCase(environment, `${sample.length} posts`, sample),
      ...[100, STORED_POST_COUNT].map(
        (limit): OperationCase => ({
          title: `\`rules suggest\` over ${limit} posts`,
          operation: 'rules.suggest',
          sampleCount: 1,
          prepare: () => ({ input: { chat: '@channel_0', limit }, args: ['@channel_0', '--limit', `${limit}`] }),
        }),
      ),
    ]);
    await stopProcess(child);
    environment.writeConfig({ routes: environment.config.routes?.map((route) => ({ ...route, ...SAMPLE_RULES })) });
    await timeOperations(report, environment, (await environment.startService(['daemon'])).url, [
      createPreviewCase(environment, `${sample.length} posts with six rules`, sample),
    ]);
  });
}
