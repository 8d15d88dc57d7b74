import { readFileSync } from 'node:fs';
import { HttpClient } from '@tgmirror/http';
import type { Draft, Outcome, Provider } from '@tgmirror/provider-sdk';
import { createMemoryLogin } from '@tgmirror/provider-sdk';
import { createImage, createVideo, type LoggedRequest, startSandbox } from '@tgmirror/sandbox';
import { xDefinition } from '@tgmirror/x';
import { Ajv } from 'ajv';
import { afterAll, assert, expect, test } from 'vitest';
import { parse } from 'yaml';

interface SpecOperation {
  parameters?: ({ $ref: string } | Parameter)[];
  requestBody?: { content: Record<string, { schema: object }> };
}

interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  schema: { type?: string };
}

interface Spec {
  paths: Record<string, Record<string, SpecOperation>>;
  components: { parameters: Record<string, Parameter> };
}

const readSpecFile = (name: string): string =>
  readFileSync(new URL(`../../../../shared/specs/${name}`, import.meta.url), 'utf8');

const spec: Spec = JSON.parse(readSpecFile('x-openapi-2.175.json'));

const http = new HttpClient();
const { createProvider } = await xDefinition.load();
const sandbox = await startSandbox();
const account = sandbox.x.addAccount('news', { pageSize: 1 });
afterAll(() => http.close().then(() => sandbox.close()));

function createXProvider(maxLength = 280): Provider {
  const config = xDefinition.accountSchema.parse(account.config);
  return createProvider(
    { ...config, max_length: maxLength },
    { http, login: createMemoryLogin(), accountName: 'news', clock: { now: Date.now, sleep: async () => {} } },
  );
}

/** Calls every method of the provider that sends something, in each of its forms. */
async function callEveryMethod(x: Provider): Promise<void> {
  const unwrapOutcome = <T>(outcome: Outcome<T>): T =>
    outcome.kind === 'done' ? outcome.value : expect.fail(outcome.reason);
  const allowSend = (): boolean => true;
  const createDraft = (text: string, overrides: Partial<Draft> = {}): Draft => {
    const slot = { chatId: 1, messageId: 1, date: 1, part: 0 };
    return { part: { text, facets: [], media: [] }, uploads: [], slot, idempotencyKey: '', createdAt: 0, ...overrides };
  };
  const files = [
    { kind: 'image', mimeType: 'image/jpeg', bytes: await createImage() },
    { kind: 'image', mimeType: 'image/gif', bytes: await createImage({ format: 'gif' }), animated: true },
    { kind: 'video', mimeType: 'video/mp4', bytes: createVideo() },
  ] as const;
  unwrapOutcome(await x.checkAccess());
  const root = unwrapOutcome(await x.create(createDraft('first'), allowSend)).remotePost;
  for (const file of files) {
    const overrides = {
      uploads: [unwrapOutcome(await x.upload(file, { alt: 'Hills' }, allowSend))],
      thread: { root, parent: root },
    };
    unwrapOutcome(
      await x.edit(
        unwrapOutcome(await x.create(createDraft('', overrides), allowSend)).remotePost,
        createDraft('captioned', overrides),
        allowSend,
      ),
    );
  }
  const photos = await Promise.all(
    Array.from({ length: 20 }, async () => unwrapOutcome(await x.upload(files[0], {}, allowSend))),
  );
  unwrapOutcome(await x.create(createDraft('album', { uploads: photos }), allowSend));
  unwrapOutcome(await x.findMatches([], Date.now() - 60_000));
  unwrapOutcome(await x.locatePost(root.url));
  for (const method of [x.like, x.repost, x.remove]) unwrapOutcome(await method(root, allowSend));
}

/** Checks a request against its operation in the spec, and returns that operation's name. */
function validateRequest(request: LoggedRequest): string {
  const template = request.path.replace(/\/\d{5,}/, '/{id}');
  const name = `${request.method} ${template}`;
  const operation = spec.paths[template]?.[request.method.toLowerCase()] ?? expect.fail(`The spec has no ${name}`);
  const assertSchema = (schema: object, value: unknown, coerceTypes: boolean): void => {
    const ajv = new Ajv({ strict: false, validateFormats: false, coerceTypes });
    assert(ajv.validate({ ...schema, components: spec.components }, value), `${name}: ${ajv.errorsText()}`);
  };

  const parameters = (operation.parameters ?? [])
    .flatMap((parameter) =>
      '$ref' in parameter ? (spec.components.parameters[parameter.$ref.split('/')[3] ?? ''] ?? []) : parameter,
    )
    .filter((parameter) => parameter.in === 'query');
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter.schema]));
  const required = parameters.filter((parameter) => parameter.required).map((parameter) => parameter.name);
  const query = mapValues(request.query, (value, key) =>
    properties[key]?.type === 'array' ? value.split(',') : value,
  );
  assertSchema({ type: 'object', properties, required, additionalProperties: false }, query, true);

  const type = String(request.headers['content-type'] ?? '').split(';')[0];
  expect(Boolean(type), `${name} has a body`).toBe(operation.requestBody !== undefined);
  if (type) {
    const { schema } = operation.requestBody?.content[type] ?? expect.fail(`${name} does not take ${type}`);
    const body = mapValues(request.body, (value) => (Buffer.isBuffer(value) ? value.toString('latin1') : value));
    assertSchema(schema, body, type !== 'application/json');
  }
  return name;
}

function mapValues<T>(record: Record<string, T>, transform: (value: T, key: string) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, transform(value, key)]));
}

test("every kind of request conforms to X's OpenAPI document", async () => {
  await callEveryMethod(createXProvider());
  // The document names the token endpoint only in its security scheme.
  const tokenPath = new URL(spec.components.securitySchemes.OAuth2UserToken.flows.authorizationCode.tokenUrl).pathname;
  const requests = sandbox.x.requests.filter(({ path }) => path !== tokenPath);
  expect([...new Set(requests.map(validateRequest))].sort()).toEqual([
    'DELETE /2/tweets/{id}',
    'GET /2/media/upload',
    'GET /2/tweets/{id}',
    'GET /2/users/me',
    'GET /2/users/{id}/tweets',
    'POST /2/media/metadata',
    'POST /2/media/upload',
    'POST /2/media/upload/initialize',
    'POST /2/media/upload/{id}/append',
    'POST /2/media/upload/{id}/finalize',
    'POST /2/tweets',
    'POST /2/users/{id}/likes',
    'POST /2/users/{id}/retweets',
  ]);
  const create = sandbox.x.requests.find(({ operation }) => operation === 'create') ?? expect.fail('No create');
  expect(() => validateRequest({ ...create, body: { text: 'hi', media: { media_ids: [] } } })).toThrow(/fewer than 1/);
});

interface CountingCase {
  description: string;
  text: string;
  expected: { weightedLength: number };
}

const { tests: groups }: { tests: Record<string, CountingCase[]> } = parse(readSpecFile('twitter-text/validate.yml'));
const currentCases = [
  ...(groups.WeightedTweetsWithDiscountedEmojiCounterTest ?? []),
  ...(groups.UnicodeDirectionalMarkerCounterTest ?? []),
];
/** This group predates X's counting of an emoji sequence as one character, so its emoji cases are excluded. */
const legacyCases = (groups.WeightedTweetsCounterTest ?? []).filter(
  ({ text }) => !/\p{Extended_Pictographic}/u.test(text),
);

test('all conformance cases are loaded', () => {
  expect(currentCases).toHaveLength(24);
  expect(legacyCases).toHaveLength(16);
});

test.each([...currentCases, ...legacyCases])(
  'X counts: $description',
  async ({ text, expected: { weightedLength } }) => {
    const fitsMaxLength = async (maxLength: number): Promise<boolean> => {
      const format = await createXProvider(maxLength).getFormat();
      return format.kind === 'done' && format.value.fits(text);
    };
    expect(await fitsMaxLength(weightedLength)).toBe(true);
    expect(await fitsMaxLength(weightedLength - 1)).toBe(false);
  },
);
