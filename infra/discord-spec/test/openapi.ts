import { readFileSync } from 'node:fs';
import { type HttpRequest, type HttpResponse, parseResponseJson } from '@tgmirror/http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { assert, expect } from 'vitest';

const spec = JSON.parse(readFileSync(process.env.DISCORD_OPENAPI_PATH ?? '', 'utf8'));
const basePath = new URL(spec.servers[0].url).pathname;

/** Returns a copy of `schema` that rejects undeclared properties, which a request would have by mistake. */
function closeObjects(schema) {
  return JSON.parse(JSON.stringify(schema), (_, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );
}

function createValidator(components) {
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  ajv.addSchema({ components }, 'discord');
  const validators = new Map();
  return (schema, value, name: string): void => {
    const source = JSON.stringify(schema).replaceAll('"#/components/', '"discord#/components/');
    const validate = validators.getOrInsertComputed(source, () => ajv.compile(JSON.parse(source)));
    assert(validate(value), `${name}: ${ajv.errorsText(validate.errors)}`);
  };
}

const assertRequestSchema = createValidator(closeObjects(spec.components));
const assertResponseSchema = createValidator(spec.components);

/** Returns the operation for `request`, and its parameters' values by location and name. */
function findOperation({ method, url }: HttpRequest) {
  const { pathname, searchParams } = new URL(url);
  for (const [template, pathItem] of Object.entries(spec.paths)) {
    const pattern = new RegExp(`^${basePath}${template.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    const match = pattern.exec(pathname);
    const operation = match && pathItem[method.toLowerCase()];
    if (!operation) continue;
    const query = Object.fromEntries(searchParams.entries().map(([key, value]) => [key, value === 'true' || value]));
    const parameters = [...(pathItem.parameters ?? []), ...(operation.parameters ?? [])];
    return { ...operation, parameters, values: { path: { ...match.groups }, query } };
  }
  return assert.fail(`The document has no operation for ${method} ${pathname}`);
}

/** Validates the parameters and body of `request`, and returns its operation id. */
export function validateRequest(request: HttpRequest): string {
  const { operationId, parameters, values, requestBody, security } = findOperation(request);
  expect(security, `${operationId} needs no authorization header`).toContainEqual({});
  for (const [location, value] of Object.entries(values)) {
    const declared = parameters.filter((parameter) => parameter.in === location);
    const properties = Object.fromEntries(declared.map(({ name, schema }) => [name, schema]));
    const required = declared.filter((parameter) => parameter.required).map(({ name }) => name);
    assertRequestSchema(closeObjects({ type: 'object', properties, required }), value, `${operationId} ${location}`);
  }
  const { json, form } = request;
  expect(Boolean(json ?? form), `${operationId} has a body`).toBe(requestBody !== undefined);
  if (!requestBody) return operationId;

  // The document does not describe `payload_json`. Discord's reference defines it as the JSON body.
  const { payload_json: payload, ...files } = form ?? {};
  const body = form ? JSON.parse(String(payload)) : json;
  assertRequestSchema(requestBody.content['application/json'].schema, body, `${operationId} body`);
  if (form) expect(requestBody.content).toHaveProperty(['multipart/form-data']);
  expect(Object.keys(files).filter((name) => !/^files\[\d\]$/.test(name))).toEqual([]);
  return operationId;
}

export function validateResponse(request: HttpRequest, response: HttpResponse): void {
  const { operationId, responses } = findOperation(request);
  const declared = responses[response.status] ?? responses[`${Math.floor(response.status / 100)}XX`];
  const { content } = declared.$ref ? spec.components.responses[declared.$ref.split('/').at(-1)] : declared;
  if (content) assertResponseSchema(content['application/json'].schema, parseResponseJson(response), operationId);
  else expect(response.body).toHaveLength(0);
}
