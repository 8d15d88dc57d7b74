import { setTimeout as sleep } from 'node:timers/promises';
import type { FakeChat } from '@tgmirror/sandbox';
import type { Message } from '@tgmirror/telegram';
import { BenchmarkEnvironment } from './environment.ts';
import { withDatabase } from './history.ts';
import { formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { type OperationCase, timeOperations } from './operation-timer.ts';
import { sendRequest } from './product.ts';
import { loadRealPosts, samplePosts } from './real-posts.ts';

const POST_COUNT = 480;
const SAMPLE_COUNT = 9;
const TIMEOUT_MS = 60_000;
const COUNT_FINISHED_REVISIONS = "SELECT total(revision) FROM social_publications WHERE status <> 'waiting'";

type SentPost = { chat: FakeChat; message: Message };

const toRef = ({ message }: SentPost): string => `${message.chat.id}/${message.message_id}`;

const appendWord = ({ chat, message }: SentPost, word: string): Message =>
  chat.edit(message, { text: `${message.text?.slice(0, 4000)} ${word}`, entities: message.entities });

/** Times the publication, the edit and the retraction of real posts, most of which are threads on some network. */
export function benchmarkChanges(report: Reporter): Promise<void> {
  const contents = samplePosts(loadRealPosts(), POST_COUNT);
  return BenchmarkEnvironment.use({ channelCount: 8 }, async (environment) => {
    const { url } = await environment.startService(['run']);
    let revisionCount = 0;
    /** Returns the time until the product has finished one more revision of `postCount` posts on every network. */
    const measureRevisionsMs = (postCount: number, sendUpdates: () => void): Promise<number> =>
      withDatabase(environment, (database) => {
        const statement = database.prepare<[], number>(COUNT_FINISHED_REVISIONS).pluck();
        const deadline = performance.now() + TIMEOUT_MS;
        revisionCount += 3 * postCount;
        return measureMs(async () => {
          for (sendUpdates(); (statement.get() ?? 0) < revisionCount; await sleep(postCount > 1 ? 20 : 1)) {
            if (performance.now() > deadline) throw new Error(`Timed out:\n${environment.readLog().slice(-2000)}`);
          }
        });
      });
    const reportRate = async (title: string, postCount: number, measure: () => Promise<number>): Promise<void> => {
      const writeCountBefore = environment.countWrites();
      const seconds = (await measure()) / 1000;
      const writeRate = (environment.countWrites() - writeCountBefore) / seconds;
      const result = `${formatNumber((3 * postCount) / seconds)} publications/s, ${formatNumber(writeRate)} writes/s`;
      report({ title: `${title} ${postCount} real posts on three networks, no delay`, result });
    };

    const posts: SentPost[] = [];
    const sendPosts = (): void => {
      for (const [index, content] of contents.entries()) {
        const chat = environment.routes[index % environment.routes.length]?.from;
        if (chat) posts.push({ chat, message: chat.post(content) });
      }
    };
    const editPosts = (): void => {
      for (const post of posts) appendWord(post, 'Updated.');
    };
    await reportRate('Publishing', POST_COUNT, () => measureRevisionsMs(POST_COUNT, sendPosts));
    await reportRate('Editing', POST_COUNT, () => measureRevisionsMs(POST_COUNT, editPosts));

    posts.sort((a, b) => (a.message.text?.length ?? 0) - (b.message.text?.length ?? 0));
    const retractions: OperationCase[] = [];
    for (const [size, index] of [['typical', POST_COUNT / 2] as const, ['long', -SAMPLE_COUNT] as const]) {
      const sample = posts.splice(index, SAMPLE_COUNT);
      const subject = `one ${size} post (${getMedian(sample.map(({ message }) => message.text?.length ?? 0))} characters)`;
      const durations: number[] = [];
      for (const post of sample) durations.push(await measureRevisionsMs(1, () => appendWord(post, 'Corrected.')));
      report({ title: `Editing ${subject}`, result: `${formatNumber(getMedian(durations))} ms` });
      const refs = sample.map(toRef);
      retractions.push({
        title: `Retracting ${subject}`,
        operation: 'publications.retract',
        prepare: (ref = refs.pop() ?? '') => ({ input: { ref }, args: ['--yes', '--', ref] }),
      });
    }
    await timeOperations(report, environment, url, retractions);
    const retractInTurn = async (chatPosts: SentPost[]): Promise<void> => {
      for (const post of chatPosts) await sendRequest(`${url}/v1/publications/retract`, { ref: toRef(post) });
    };
    const postsByChat = [...Map.groupBy(posts, ({ chat }) => chat).values()];
    await reportRate('Retracting over HTTP', posts.length, () =>
      measureMs(() => Promise.all(postsByChat.map(retractInTurn))),
    );
  });
}
