import { BenchmarkEnvironment } from './environment.ts';
import { pauseAccounts, withDatabase } from './history.ts';
import { collectSamples, formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { timeOperations } from './operation-timer.ts';
import { sendRequest, withLibrary } from './product.ts';
import { loadRealPosts, samplePosts } from './real-posts.ts';

/** The number of first probes that the rate limit allows at once. */
const BURST_SIZE = 40;

/** The number of watched posts, and how many of them then await the operator's decision. */
const SIZES = [
  { postCount: 40, suspectedCount: 4 },
  { postCount: 10_000, suspectedCount: 1000 },
];

/** Makes every post due for its first probe, and resets the rate limit. */
const RESET_SCHEDULE =
  'UPDATE deletion_probes SET due_at = 1, probed_at = NULL; UPDATE deletion_prober SET paced_until = 0, backoff_until = 0';

export async function benchmarkProbes(report: Reporter): Promise<void> {
  const posts = loadRealPosts();
  for (const { postCount, suspectedCount } of SIZES) {
    await BenchmarkEnvironment.use({ channelCount: 1 }, async (environment) => {
      await pauseAccounts(environment);
      const updates = samplePosts(posts, postCount).map((post) => environment.routes[0]?.from.post(post));
      const execute = (sql: string): Promise<unknown> => withDatabase(environment, (database) => database.exec(sql));
      await withLibrary(environment.directory, async ({ call }) => {
        await call('ingest', { updates, mirror: true });
        await call('deletions.check', {});
      });
      const { telegram } = environment.sandbox;
      const requestCountBefore = telegram.requestCount;
      const { url } = await environment.startService(['daemon']);
      await timeOperations(report, environment, url, [
        {
          title: `\`deletions check\`: a burst of ${BURST_SIZE} probes, with ${postCount} posts due`,
          operation: 'deletions.check',
          prepare: () => execute(RESET_SCHEDULE).then(() => ({ input: {}, args: [] })),
        },
      ]);
      const probeCount = telegram.requestCount - requestCountBefore;
      if (probeCount < 9 * BURST_SIZE) throw new Error(`Nine bursts of ${BURST_SIZE} made only ${probeCount} probes.`);
      await execute(`UPDATE deletion_probes SET state = 'suspected', doubt = 'mass-deletion', decided_at = 1
        WHERE source_id <= ${suspectedCount}`);
      const suffix = `with ${suspectedCount} possible deletions`;
      await timeOperations(report, environment, url, [
        {
          title: `\`deletions list\` ${suffix}`,
          operation: 'deletions.list',
          prepare: () => ({ input: {}, args: [] }),
        },
      ]);
      for (const path of ['/v1/status', '/page/overview', '/page/posts']) {
        const durations = await collectSamples(5, () => measureMs(() => sendRequest(url + path)));
        report({ title: `GET ${path} ${suffix}`, result: `${formatNumber(getMedian(durations))} ms` });
      }
    });
  }
}
