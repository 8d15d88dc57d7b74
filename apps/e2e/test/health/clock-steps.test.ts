import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createImage, OffsetClock, SteppingClock } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { runCommand, startCommand, waitUntilReady } from '../support/command.ts';
import { createFleetEnvironment } from '../support/fleet-environment.ts';
import { openMirror, startMirror } from '../support/mirror.ts';
import { createProcessClock } from '../support/process-clock.ts';
import { connectToRedis } from '../support/redis.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { getMessageRef, ingestMessages } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';

const SLOW = { timeout: 180_000 };

async function expectTimelines(accounts, texts) {
  for (const account of accounts) await expectPoll(() => account.getTexts()).toEqual(texts);
}

/** The fake servers keep the true time, and only tgmirror's host is stepped. */
async function createSteppingEnvironment(options = {}) {
  const trueClock = new OffsetClock();
  const environment = await createTestEnvironment({ ...options, clock: trueClock });
  return { ...environment, trueClock, clock: new SteppingClock(trueClock) };
}

describe('on the in-process queue', () => {
  test('a route that started while the clock was ahead takes the posts made after its correction', async () => {
    const { clock, ...environment } = await createSteppingEnvironment();
    clock.step(HOUR);
    await startMirror(environment, { clock });
    clock.step(-HOUR);
    environment.channel.post('First');
    environment.channel.postAlbum([{ photo: await createImage(), text: 'Album' }, { photo: await createImage() }]);
    await expectTimelines(environment.accounts, ['First', 'Album']);
  });

  test.each([false, true])(
    'a delayed post keeps its remaining delay across a step back (restart: %s)',
    async (restarts) => {
      const { clock, trueClock, ...environment } = await createSteppingEnvironment({ route: { delay_seconds: 600 } });
      clock.step(HOUR);
      const first = await openMirror(environment, { clock });
      let mirror = restarts ? first : await startMirror(environment, { clock });
      clock.step(-HOUR);
      await first.runtime.mirroring.write(() => undefined);
      const message = environment.channel.post('Delayed');
      await ingestMessages(mirror, message);
      if (restarts) await first.close();
      clock.step(-HOUR);
      if (restarts) mirror = await startMirror(environment, { clock });
      const [{ retry_at }] = await mirror.call('publications.show', { ref: getMessageRef(message) });
      expect(Math.round((Date.parse(retry_at) - mirror.runtime.clock.now()) / MINUTE)).toBe(10);
      expect(environment.toot.getTexts()).toEqual([]);
      trueClock.advance(10 * MINUTE);
      await expectTimelines([environment.sky, environment.toot], ['Delayed']);
    },
  );

  test.each([-HOUR, HOUR])(
    'a step of %i ms during a request whose response is lost leaves one copy',
    async (stepMs) => {
      const { clock, ...environment } = await createSteppingEnvironment({
        config: { timing: { lease_seconds: 2, reconcile_seconds: 1 } },
      });
      const { sandbox, channel, toot } = environment;
      await startMirror(environment, { clock });
      const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'after');
      channel.post('In flight');
      await hold.arrived;
      clock.step(stepMs);
      hold.drop();
      channel.post('Next');
      await expectTimelines([toot], ['In flight', 'Next']);
      expect(sandbox.mastodon.requests.filter(({ operation }) => operation === 'create')).toHaveLength(2);
    },
  );

  test('a lost response is read back while the clock is ahead', async () => {
    const { clock, ...environment } = await createSteppingEnvironment({ config: { timing: { reconcile_seconds: 1 } } });
    const { sandbox, channel, toot } = environment;
    await (await startMirror(environment, { clock })).close();
    clock.step(HOUR);
    await startMirror(environment, { clock });
    const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'after');
    channel.post('Lost');
    channel.post('Next');
    await hold.arrived;
    hold.drop();
    await expectTimelines([toot], ['Lost', 'Next']);
    expect(sandbox.mastodon.requests.filter(({ operation }) => operation === 'create')).toHaveLength(2);
  });
});

describe('the built command on Redis', () => {
  test('keeps polling and publishing across steps back, forward and back, and a crash', SLOW, async () => {
    const { directory, channel, sky, toot, redis } = await createFleetEnvironment({ route: { delay_seconds: 1 } });
    const { env, step } = createProcessClock(HOUR);
    const startRun = () => waitUntilReady(startCommand(directory, ['run'], { env }));
    const texts = [];
    async function publishPost(text) {
      texts.push(channel.post(text).text);
      await expectTimelines([sky, toot], texts);
    }
    const run = await startRun();
    for (const stepMs of [-HOUR, -HOUR, 2 * HOUR, -HOUR]) {
      step(stepMs);
      await publishPost(`Post ${texts.length}`);
    }
    await run.stop('SIGKILL');
    step(-HOUR);
    await startRun();
    await publishPost('After the restart');

    const status = JSON.parse((await runCommand(directory, ['status', '--json'], { env })).stdout);
    expect(status.intake).toMatchObject({ ok: true });
    const client = connectToRedis(redis.url);
    await expectPoll(
      async () => Number(await client.zscore('tgmirror:ingest:repeat', 'ingest')) - Date.now(),
    ).toBeLessThan(-HOUR + 20 * SECOND);
  });

  test("a remote worker's retry is not delayed by a step back of the daemon's clock", SLOW, async () => {
    const { directory, sandbox, channel, toot, startRemoteWorker } = await createFleetEnvironment({
      config: { timing: { lease_seconds: 10 } },
    });
    const { env, step } = createProcessClock();
    await waitUntilReady(startCommand(directory, ['run', '--roles', 'poll,ingest,albums'], { env }));
    await waitUntilReady(startRemoteWorker());
    const hold = sandbox.mastodon.faults.hold({ operation: 'create' }, 'before');
    channel.post('Retried');
    await hold.arrived;
    step(-HOUR);
    hold.drop();
    await expectTimelines([toot], ['Retried']);
  });
});
