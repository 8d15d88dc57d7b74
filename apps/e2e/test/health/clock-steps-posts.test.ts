import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { EDIT_DEBOUNCE_MS } from '@tgmirror/publication';
import { createImage, OffsetClock, SteppingClock } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { ingestMessages } from '../support/updates.ts';

/** No worker runs. The fake servers keep the true time, and only tgmirror's host is stepped. */
async function createEnvironment() {
  const trueClock = new OffsetClock();
  const clock = new SteppingClock(trueClock);
  const environment = await createTestEnvironment({ clock: trueClock });
  environment.bird.settings.premium = false;
  let mirror = await openMirror(environment, { clock });
  return {
    ...environment,
    clock,
    async publish(message) {
      await ingestMessages(mirror, message);
      await mirror.runtime.catchUp();
      return message;
    },
    ingest: (messages) => ingestMessages(mirror, ...messages),
    async runFor(ms) {
      trueClock.advance(ms);
      await mirror.runtime.mirroring.write(() => undefined);
      await mirror.runtime.catchUp();
    },
    async restartWithRoutes(routes) {
      await mirror.close();
      environment.config.routes = routes;
      mirror = await openMirror(environment, { clock });
      await mirror.runtime.syncConfiguration();
    },
  };
}

test('a post keeps its age across a step back, so every network shows its edit without a loss of replies', async () => {
  const { channel, sky, bird, clock, publish, runFor } = await createEnvironment();
  const message = await publish(channel.post('15 dead'));
  await runFor(HOUR);
  clock.step(-HOUR);
  await publish(channel.edit(message, '5 dead'));
  await runFor(EDIT_DEBOUNCE_MS);
  expect(sky.getTexts()).toEqual(['5 dead']);
  expect(bird.getTexts()).toEqual(['15 dead', 'Correction:\n\n5 dead']);
});

test.each([2 * MINUTE, HOUR])('a correction keeps its debounce period across a step back of %i ms', async (stepMs) => {
  const { channel, bird, clock, publish, runFor } = await createEnvironment();
  await publish(channel.edit(await publish(channel.post('15 dead')), '5 dead'));
  clock.step(-stepMs);
  await runFor(EDIT_DEBOUNCE_MS);
  expect(bird.getTexts()).toEqual(['5 dead']);
});

test("while the clock is behind, posts of the same second all show in Bluesky's feed", async () => {
  const { channel, sky, clock, publish } = await createEnvironment();
  clock.step(-HOUR);
  const { date } = await publish(channel.post('First'));
  await publish(channel.post({ text: 'Second', date }));
  expect(sky.getTexts()).toEqual(['First', 'Second']);
});

test.each([0, HOUR])(
  "a post that waited keeps its order in Bluesky's feed after a step back from an error of %i ms",
  async (errorMs) => {
    const { channel, sky, clock, publish, runFor } = await createEnvironment();
    await publish(channel.post('Before'));
    clock.step(errorMs);
    const [first, second] = [channel.post('First'), channel.post('Second')];
    await runFor(10 * MINUTE);
    await publish(first);
    clock.step(-errorMs - 2 * MINUTE);
    await publish(second);
    expect(sky.getTexts()).toEqual(['Before', 'First', 'Second']);
  },
);

test('a message that is dated a year ahead does not misdate later posts', async () => {
  const { channel, sky, publish } = await createEnvironment();
  const { date } = await publish(channel.post('First'));
  await publish(channel.post({ text: 'Misdated', date: date + (365 * DAY) / SECOND }));
  await publish(channel.post('Last'));
  const leadsMs = new Map(
    sky.getTimeline().map(({ text, createdAt }) => [text, Date.parse(createdAt) - date * SECOND]),
  );
  expect(leadsMs.get('Misdated')).toBe(365 * DAY);
  expect(leadsMs.get('Last')).toBeLessThan(HOUR);
});

test("while the clock is ahead, a re-created post keeps its position in Bluesky's feed", async () => {
  const { channel, sky, clock, publish, runFor } = await createEnvironment();
  await publish(channel.post('Before'));
  clock.step(HOUR);
  const message = await publish(channel.post('First'));
  await runFor(MINUTE);
  await publish(channel.post('Second'));
  for (const text of ['First, edited', 'First, edited again']) {
    await runFor(10 * MINUTE);
    await publish(channel.edit(message, text));
    expect(sky.getTexts()).toEqual(['Before', text, 'Second']);
  }
});

test("after a step back, a reaction does not publish a post from a route's gap", async () => {
  const { channel, toot, config, clock, publish, runFor, restartWithRoutes } = await createEnvironment();
  const { routes } = config;
  await publish(channel.post('Before'));
  await restartWithRoutes([]);
  const message = await publish(channel.post('Gap'));
  await runFor(10 * SECOND);
  await restartWithRoutes(routes);
  clock.step(-HOUR);
  await publish(channel.edit(message));
  expect(toot.getTexts()).toEqual(['Before']);
});

test("while the clock is behind, an album from a route's gap is not published at the end of its debounce", async () => {
  const { channel, sky, toot, config, clock, publish, ingest, runFor, restartWithRoutes } = await createEnvironment();
  const { routes } = config;
  await publish(channel.post('Before'));
  await restartWithRoutes([{ from: channel.id, to: ['sky'] }]);
  clock.step(-HOUR);
  const photo = await createImage();
  await ingest(channel.postAlbum([{ photo, text: 'Gap' }, { photo }]));
  await restartWithRoutes(routes);
  await runFor(10 * SECOND);
  expect(sky.getTexts()).toEqual(['Before', 'Gap']);
  expect(toot.getTexts()).toEqual(['Before']);
});

test('on a route that was added again, a post whose edit arrives before its original is published', async () => {
  const { channel, toot, config, publish, restartWithRoutes } = await createEnvironment();
  const { routes } = config;
  await publish(channel.post('Before'));
  await restartWithRoutes([]);
  await restartWithRoutes(routes);
  const original = channel.post('Original');
  await publish(channel.edit(original, 'Edited'));
  await publish(original);
  expect(toot.getTexts()).toEqual(['Before', 'Edited']);
});
