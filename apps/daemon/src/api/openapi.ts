import { MAX_JSON_DEPTH, MAX_JSON_VALUES, MIB } from '@tgmirror/base';
import type { ProviderRegistry } from '@tgmirror/config';
import * as z from 'zod';
import { HTTP_STATUS_BY_CODE } from '../errors.ts';
import { type Endpoint, listEndpoints } from './endpoints.ts';
import { updatesQuerySchema } from './routes.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const errorResponseSchema = z.looseObject({
  error: z.looseObject({ code: z.enum(Object.keys(HTTP_STATUS_BY_CODE)), message: z.string() }),
  retry_at: z.iso.datetime().nullish().describe('When a rate limit ends'),
});

/** Generates the OpenAPI document for `/v1` from the same contracts that define its routes. */
export function createOpenApiDocument(providers: ProviderRegistry): object {
  const paths: Record<string, object> = {};
  for (const endpoint of listEndpoints(providers)) {
    paths[endpoint.url] = { ...paths[endpoint.url], [endpoint.method.toLowerCase()]: describeEndpoint(endpoint) };
  }
  const statuses = Object.entries(HTTP_STATUS_BY_CODE).map(([code, status]) => `${code} (${status})`);
  return {
    openapi: '3.1.0',
    info: { title: 'tgmirror', version: '1', description: 'Each operation matches the CLI command of the same name.' },
    servers: [{ url: '/' }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'The token that `tgmirror token` prints.' },
      },
      responses: {
        Failure: {
          description: `One of: ${statuses.join(', ')}.`,
          content: toJsonContent(toJsonSchema(errorResponseSchema)),
        },
      },
    },
  };
}

function describeEndpoint(endpoint: Endpoint): object {
  const { name, url, operation } = endpoint;
  return {
    operationId: name,
    summary: operation.summary,
    tags: [url.split('/')[2]],
    ...describeInput(endpoint),
    responses: {
      200: {
        description: "The same value as the CLI command's --json output.",
        content: toJsonContent(toJsonSchema(operation.output)),
      },
      default: { $ref: '#/components/responses/Failure' },
    },
  };
}

function describeInput({ name, method, bodyLimit, operation }: Endpoint): object {
  if (method === 'GET') return { parameters: toQueryParameters(operation.input) };
  const description = `At most ${bodyLimit / MIB} MiB and ${MAX_JSON_VALUES} values, nested at most ${MAX_JSON_DEPTH} levels deep.`;
  if (name !== 'ingest') {
    const schema = toJsonSchema(operation.input);
    return { requestBody: { description, required: schema.required !== undefined, content: toJsonContent(schema) } };
  }
  return {
    parameters: toQueryParameters(updatesQuerySchema),
    requestBody: {
      description: `An update or bare message, a list, JSON Lines or a getUpdates reply. At most ${bodyLimit / MIB} MiB.`,
      required: true,
      content: { ...toJsonContent({ type: ['object', 'array'] }), 'application/jsonl': { schema: { type: 'string' } } },
    },
  };
}

function toQueryParameters(input: z.ZodType): object[] {
  const { properties = {}, required = [] } = toJsonSchema(input);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    description: typeof schema === 'object' ? schema.description : undefined,
    schema,
  }));
}

function toJsonSchema(type: z.ZodType): JsonSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(type, {
    io: 'input',
    unrepresentable: 'any',
    override: removeUnicodePattern,
  });
  return schema;
}

/** OpenAPI tools in other languages reject the whole document if a pattern contains a Unicode property escape. */
function removeUnicodePattern({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
}

const toJsonContent = (schema: object): object => ({ 'application/json': { schema } });
