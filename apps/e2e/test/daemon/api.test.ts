import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { operations } from '@tgmirror/operations';
import { actions } from '@tgmirror/runtime';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../support/test-environment.ts';
import { expectPoll } from '../support/wait.ts';
import { createDaemonEnvironment, EXTERNAL_INTAKE, startDaemonAndWorker } from './fixture.ts';

const createErrorResponse = (status: number, code: string, message: RegExp) => ({
  status,
  body: { error: { code, message: expect.stringMatching(message) } },
});

test('reads work without a bot token, and an operation that needs one returns a config error', async () => {
  const environment = await createTestEnvironment({ config: { accounts: {}, routes: [] } });
  environment.config.telegram = { api_url: environment.config.telegram?.api_url };
  const { request, post } = await startDaemonAndWorker(environment);
  await post('/v1/updates', environment.channel.post({ text: 'Привет, мир' }));
  expect((await request('/v1/messages?chat=@news&limit=1')).body).toMatchObject([{ text: 'Привет, мир' }]);
  expect((await request('/v1/messages/search?query=привет')).body).toHaveLength(1);
  expect(await request('/v1/publications')).toMatchObject({ status: 200, body: [] });
  expect((await request('/readyz')).status).toBe(200);
  expect(await post('/v1/send', { chat: '@news', text: 'Hi' })).toMatchObject(
    createErrorResponse(409, 'config', /bot token/),
  );
});

test('a message sent over HTTP is mirrored', async () => {
  const { post, accounts } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  expect((await post('/v1/send', { chat: '@news', text: 'Hello' })).status).toBe(200);
  await expectPoll(() => accounts.map((account) => account.getTexts())).toEqual([['Hello'], ['Hello'], ['Hello']]);
});

test('every invalid request gets the same error shape, with a message that names the problem', async () => {
  const { request, post } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const pausePath = '/v1/accounts/pause';
  const cases = [
    [request('/v1/messages?limit=many'), createErrorResponse(400, 'invalid', /^limit: /)],
    [request('/v1/messages?limt=1'), createErrorResponse(400, 'invalid', /limt/)],
    [request('/v1/messages/%zz'), createErrorResponse(400, 'invalid', /not a valid url/)],
    [request('/v1/publications/show?ref=-100123/9'), createErrorResponse(404, 'not_found', /-100123/)],
    [request('/v1/nothing'), createErrorResponse(404, 'not_found', /openapi\.json/)],
    [request('/assets/nothing.js'), createErrorResponse(404, 'not_found', /nothing\.js/)],
    [post('/v1/actions/x.shout', {}), createErrorResponse(404, 'not_found', /x\.shout.*create_post/)],
    [request(pausePath), createErrorResponse(405, 'method_not_allowed', /POST/)],
    [request(pausePath, { method: 'POST' }), createErrorResponse(400, 'invalid', /^account: /)],
    [post(pausePath, '{"account":'), createErrorResponse(400, 'invalid', /JSON/)],
    [post(pausePath, Buffer.from([0x22, 0xff, 0x22])), createErrorResponse(400, 'invalid', /JSON/)],
    [post(pausePath, []), createErrorResponse(400, 'invalid', /expected object/)],
    [post('/v1/backfill?dry_run=true', {}), createErrorResponse(400, 'invalid', /^dry_run: .*JSON body/)],
    [
      request(pausePath, { method: 'POST', body: 'account=sky' }),
      createErrorResponse(415, 'unsupported_media_type', /application\/json/),
    ],
  ] as const;
  for (const [response, expected] of cases) expect(await response).toMatchObject(expected);
});

test('a body over a limit is rejected with a short error that names the limit, and the daemon keeps running', async () => {
  const { post } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const createPaddingBody = (mib: number) => Buffer.alloc(mib * 2 ** 20 + 1, ' ');
  const nested = `${'['.repeat(500_000)}${']'.repeat(500_000)}`;
  expect(await post('/v1/preview', createPaddingBody(4))).toMatchObject(createErrorResponse(413, 'too_large', /4 MiB/));
  expect(await post('/v1/updates', createPaddingBody(32))).toMatchObject(
    createErrorResponse(413, 'too_large', /32 MiB/),
  );
  expect(await post('/v1/preview', nested)).toMatchObject(createErrorResponse(413, 'too_large', /100 levels/));
  expect(await post('/v1/updates', nested)).toMatchObject(createErrorResponse(413, 'too_large', /64 levels/));
  const postImages = (count: number) => post('/v1/actions/x.create_post', { images: Array(count).fill(0) });
  expect(await postImages(1_000_000)).toMatchObject(createErrorResponse(413, 'too_large', /100000 JSON values/));
  const invalidResponse = await postImages(5000);
  expect(invalidResponse.status).toBe(400);
  expect(invalidResponse.text.length < 2000).toBe(true);
  const entities = Array(90_000).fill(0);
  const message = { message_id: 1, date: 1, chat: { id: 1 }, entities };
  expect(await post('/v1/updates', message)).toMatchObject(createErrorResponse(400, 'invalid', /entities: Too big/));
  const reason = '[,"\\'.repeat(110);
  expect((await post('/v1/accounts/pause', `\uFEFF${JSON.stringify({ account: 'sky', reason })}`)).status).toBe(200);
});

test("an action publishes before it responds, and returns the network's error to the caller", async () => {
  const { post, channel, sandbox, toot, clock } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE, roles: [] });
  const mirrorText = (provider: string, text: string) =>
    post(`/v1/actions/${provider}.mirror_telegram_message`, { message: channel.post({ text }) });
  expect(await mirrorText('mastodon', 'One')).toMatchObject({ status: 200, body: { status: 'published' } });
  expect(toot.getTexts()).toEqual(['One']);

  sandbox.mastodon.faults.add({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + 5 * MINUTE });
  const rateLimited = await mirrorText('mastodon', 'Two');
  expect(rateLimited).toMatchObject(createErrorResponse(429, 'rate_limited', /^toot: /));
  expect(rateLimited.body.publications).toMatchObject([{ status: 'waiting' }]);
  expect(Date.parse(rateLimited.body.retry_at)).toBeGreaterThan(clock.now() + 4 * MINUTE);
  expect(Number(rateLimited.headers.get('retry-after'))).toBeGreaterThan(240);

  sandbox.x.faults.once({ operation: 'create' }, { kind: 'lose-response' });
  expect(await post('/v1/actions/x.create_post', { text: 'Hi' })).toMatchObject(
    createErrorResponse(424, 'unknown_outcome', /X/),
  );
  sandbox.bluesky.faults.once({ operation: 'create' }, { kind: 'status', status: 400 });
  expect(await mirrorText('bluesky', 'Three')).toMatchObject(createErrorResponse(422, 'refused', /^sky: /));
});

test('no operation reads a host file, except an export in the imports directory', async () => {
  const { post, request, directory, runtime, channel } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const importsDirectory = join(runtime.config.data_dir, 'imports');
  const outsidePath = join(directory, 'result.json');
  const message = { id: 1, type: 'message', date_unixtime: '1700000000', text: 'Old', photo: '../../result.json' };
  const exported = JSON.stringify({ name: 'Old', type: 'public_channel', id: 7, messages: [message] });
  mkdirSync(importsDirectory);
  writeFileSync(outsidePath, exported);
  writeFileSync(join(importsDirectory, 'result.json'), exported);
  symlinkSync(outsidePath, join(importsDirectory, 'link.json'));

  for (const path of [outsidePath, directory, '../../result.json', 'link.json', 'absent.json', 'a\0b']) {
    expect(await post('/v1/import', { path })).toMatchObject(createErrorResponse(404, 'not_found', /export/));
  }
  for (const file of [outsidePath, `file://${outsidePath}`]) {
    const sent = await post('/v1/send', { chat: '@news', document: file });
    expect(sent).toMatchObject(createErrorResponse(400, 'invalid', /path/));
  }
  expect(channel.sent).toEqual([]);
  expect((await request('/v1/messages')).body).toEqual([]);
  expect((await post('/v1/import', { path: '.' })).body).toMatchObject({ stored: 1, files: 0, missing_files: 1 });
});

test('the OpenAPI document has every operation and action, with schemas that validate as the daemon does', async () => {
  const { body: document } = await (await createDaemonEnvironment({ config: EXTERNAL_INTAKE })).request(
    '/openapi.json',
  );
  const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true });
  const compileSchemas = ({
    parameters = [],
    requestBody,
  }: {
    parameters?: object[];
    requestBody?: { content: object };
  }) => [...parameters, ...Object.values(requestBody?.content ?? {})].map(({ schema }) => ajv.compile(schema));

  for (const [name, { route }] of Object.entries({ ...operations, ...actions })) {
    const [method = '', path] = route.toLowerCase().split(' ');
    const operation = document.paths[`/v1${path}`][method];
    expect(operation).toMatchObject({ operationId: name, summary: expect.any(String) });
    expect(() => compileSchemas(operation), name).not.toThrow();
    const { schema: resultSchema } = operation.responses[200].content['application/json'];
    expect(ajv.validate(resultSchema, 'not a result'), name).toBe(false);
  }
  expect(JSON.stringify(document)).not.toContain('\\p{');
  const [validate] = compileSchemas(document.paths['/v1/accounts/pause'].post);
  expect(validate?.({ account: 'sky' })).toBe(true);
  expect(validate?.({})).toBe(false);
  expect(validate?.({ account: 'sky', extra: 1 })).toBe(false);
});
