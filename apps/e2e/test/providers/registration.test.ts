import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createLogger, redactSecrets } from '@tgmirror/base';
import { createConfigJsonSchema, parseConfig } from '@tgmirror/config';
import { startDaemon } from '@tgmirror/daemon';
import { InProcessJobQueue } from '@tgmirror/queue';
import { openRuntime, PROVIDERS, QUEUE_NAMES } from '@tgmirror/runtime';
import { startSandbox } from '@tgmirror/sandbox';
import { parseRoles, startWorker } from '@tgmirror/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDaemonClient } from '../support/daemon-client.ts';
import { createTempDirectory } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';

// The only change to the product: one more entry in the registry.
vi.mock('../../../../libs/runtime/src/provider-definitions.ts', async (importOriginal) => {
  const { PROVIDER_DEFINITIONS } = await importOriginal();
  const { exampleDefinition } = await import('./example-provider.ts');
  return { PROVIDER_DEFINITIONS: [...PROVIDER_DEFINITIONS, exampleDefinition] };
});

const ACCOUNT_TOKEN = 'example-account-token';
const HTTP_TOKEN = 'test-token-0123456789';

async function startExampleServer() {
  const posts = [];
  const server = createServer(async (request, response) => {
    response.end(JSON.stringify({ id: String(posts.push(await json(request))) }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${server.address().port}` };
}

/** Starts what `tgmirror run` starts, with the channel @news routed to an account on the example provider. */
async function startService() {
  const server = await startExampleServer();
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const channel = sandbox.telegram.addChannel({ username: 'news' });
  const input = {
    http: { port: 0, token: HTTP_TOKEN },
    telegram: sandbox.telegram.config,
    accounts: { fourth: { provider: 'example', url: server.url, token: ACCOUNT_TOKEN } },
    routes: [{ from: '@news', to: ['fourth'], mentions: { ann: { example: 'ann_example' } } }],
  };
  const config = parseConfig(input, { baseDir: createTempDirectory(), providers: PROVIDERS });
  const runtime = await openRuntime({ config, log: createLogger('silent') });
  const jobQueue = new InProcessJobQueue(runtime.log);
  const daemon = await startDaemon(runtime, jobQueue);
  const worker = await startWorker(runtime, jobQueue, QUEUE_NAMES);
  onTestFinished(() => daemon.close().then(worker.close).then(runtime.close));
  const { request, post } = createDaemonClient(daemon.url, HTTP_TOKEN);
  return { server, channel, runtime, request, post };
}

test('a channel post is published through a newly registered provider', async () => {
  const { server, channel, runtime, request } = await startService();
  channel.post({ text: 'Hello @ann', entities: [{ type: 'mention', offset: 6, length: 4 }] });

  await expectPoll(() => runtime.call('publications.list', {})).toMatchObject([
    { account: 'fourth', provider: 'example', status: 'published', urls: [`${server.url}/1`] },
  ]);
  expect(server.posts).toEqual([{ text: 'Hello @ann_example', token: ACCOUNT_TOKEN }]);
  expect((await request('/page/overview')).body).toMatchObject({
    accounts: [{ label: 'Example', color: 'light-dark(green, lime)' }],
  });
  expect((await request('/metrics')).text).toContain('provider="example"');
  expect(redactSecrets(ACCOUNT_TOKEN)).toBe('[secret]');
});

test('a newly registered provider has actions, which follow its capabilities', async () => {
  const { server, post } = await startService();
  const path = '/v1/actions/example.create_post';
  expect((await post(path, { text: 'Private', visibility: 'private' })).status).toBe(400);
  expect((await post(path, { text: 'Public' })).body).toMatchObject({ status: 'published' });
  expect(server.posts).toMatchObject([{ text: 'Public' }]);
});

test('a newly registered provider has a worker role and a JSON Schema entry', () => {
  expect(parseRoles('mirror', PROVIDERS)).toContain('mirror-example');
  expect(JSON.stringify(createConfigJsonSchema(PROVIDERS))).toContain('"const":"example"');
});
