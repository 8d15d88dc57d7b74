import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createOperatorPageEnvironment, PAGE_TOKEN } from '../support/operator-page-environment.ts';

async function createComparisonEnvironment(options = {}) {
  const environment = await createOperatorPageEnvironment(options);
  const client = createDaemonClient(environment.daemon.url, PAGE_TOKEN);
  const compare = (changes) => client.post('/page/comparison', { from: '@news', index: 0, changes });
  return { ...environment, compare };
}

const getText = ({ parts }) => parts.flatMap(({ runs }) => runs.map(({ text }) => text)).join('');

test('a comparison shows recent posts as new ones, with the change in cost', async () => {
  const { clock, post, compare } = await createComparisonEnvironment();
  await post('Advert');
  await post('News https://example.com/subscribe');
  clock.advance(DAY);
  const { body } = await compare({ replace: [{ find: '/ https:.*/' }], exclude: [{ text: 'advert' }], footer: 'End' });
  const [bluesky, , x] = body.networks;
  expect(x.posts.map(({ before, after }) => [getText(before), getText(after)])).toEqual([
    ['News https://example.com/subscribe', 'News\n\nEnd'],
    ['Advert', ''],
  ]);
  expect(x.cost_usd.after).toBeLessThan(x.cost_usd.before);
  expect(bluesky.cost_usd).toBeNull();
});

test('null removes a key, and an invalid value is rejected with its key', async () => {
  const { post, compare } = await createComparisonEnvironment({ route: { footer: 'End' } });
  await post('News');
  const [{ before, after }] = (await compare({ footer: null, hashtags: null })).body.networks[0].posts;
  expect([getText(before), getText(after)]).toEqual(['News\n\nEnd', 'News']);
  expect(await compare({ replace: [{ find: '/(/' }] })).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining('replace') } },
  });
});

test('the choices have a field for each kind of style option', async () => {
  const { getJson } = await createOperatorPageEnvironment();
  const { style_fields } = await getJson('/page/choices');
  expect(style_fields).toEqual(
    expect.arrayContaining(
      [
        { key: 'footer', type: 'string' },
        { key: 'language', type: 'string' },
        { key: 'long_posts', options: ['thread', 'truncate'] },
        { key: 'max_parts', type: 'number' },
        { key: 'video', type: 'boolean' },
        { key: 'self_labels', type: 'list' },
        { key: 'labels', property: 'forwarded' },
      ].map((field) => expect.objectContaining(field)),
    ),
  );
});
