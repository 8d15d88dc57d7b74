import { createLogger, HOUR } from '@tgmirror/base';
import { parseConfig } from '@tgmirror/config';
import { createHttpPublishStore } from '@tgmirror/publish-store';
import { openBaseRuntime, PROVIDERS } from '@tgmirror/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { startStoreDaemon } from '../fleet/publish-stores.ts';
import { createDeletionsEnvironment } from '../support/deletions-environment.ts';

test("a remote worker publishes neither a deleted post nor one that the daemon's routes now reject", async () => {
  const environment = await createDeletionsEnvironment();
  const { channel, config, directory, clock, toot, call, close, openProcess } = environment;
  for (const text of ['True', 'False', 'Buy #ad', 'Also true']) channel.post(text);
  await call('poll');
  await close();
  channel.delete(2);
  clock.advance(HOUR);

  const route = { from: '@news', to: ['toot'], visibility: 'private', hashtags: { exclude: ['ad'] } };
  const daemon = await openProcess({ routes: [route] });
  const publishStore = createHttpPublishStore({ ...(await startStoreDaemon(daemon.runtime)), clock });
  const workerConfig = parseConfig({ accounts: config.accounts }, { baseDir: directory, providers: PROVIDERS });
  const worker = openBaseRuntime({ config: workerConfig, clock, log: createLogger('silent') });
  onTestFinished(() => worker.close());
  const { publisher } = await worker.createPublishers(publishStore).get('toot');
  while ((await publisher.run({})).outcome === 'done');

  expect(toot.getTimeline()).toMatchObject(['True', 'Also true'].map((text) => ({ text, visibility: 'private' })));
  const rows = await daemon.call('publications.list', { account: 'toot' });
  expect(rows.map(({ cause }) => cause)).toEqual([null, 'hashtag', 'possibly-deleted', null]);
});
