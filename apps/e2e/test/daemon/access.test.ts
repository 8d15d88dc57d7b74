import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '@tgmirror/base';
import { operations } from '@tgmirror/operations';
import { actions, loadOrCreateHttpToken } from '@tgmirror/runtime';
import { expect, test } from 'vitest';
import type { DaemonClient } from '../support/daemon-client.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import {
  createDaemonEnvironment,
  createRedisDaemonEnvironment,
  EXTERNAL_INTAKE,
  startDaemonAndWorker,
} from './fixture.ts';

const METRICS_TOKEN = 'metrics-token-0123456789';
const JSON_TYPE = { 'content-type': 'application/json' };

const PROTECTED_ROUTES = [
  ...Object.values({ ...operations, ...actions }).map(({ route }) => route.replace(' ', ' /v1')),
  'GET /',
  'GET /page/overview',
  'GET /openapi.json',
  'GET /admin/queues',
  'GET /admin/queues/api/queues',
  'PUT /admin/queues/api/queues/pause',
  'POST /ledger/listAccounts',
  'GET /no/such/path',
].map((route) => route.split(' ') as [method: string, path: string]);

async function logIn({ requestWithoutToken, token }: DaemonClient, headers = {}) {
  const response = await requestWithoutToken('/login', {
    method: 'POST',
    headers,
    body: String(new URLSearchParams({ token })),
  });
  const setCookie = response.headers.get('set-cookie') ?? '';
  return { ...response, setCookie, cookie: setCookie.replace(/;.*/, '') };
}

test('only health and login routes are public, and the metrics token grants access only to /metrics', async () => {
  const { requestWithoutToken } = await createDaemonEnvironment({
    config: {
      ...EXTERNAL_INTAKE,
      http: { port: 0, metrics_token: METRICS_TOKEN, read_token: 'read-token-0123456789' },
    },
  });
  const getStatus = async (method: string, path: string, token?: string) =>
    (await requestWithoutToken(path, { method, headers: token ? { authorization: `Bearer ${token}` } : {} })).status;
  for (const [method, path] of PROTECTED_ROUTES) {
    const tokens = [undefined, 'not-the-token', METRICS_TOKEN];
    const statuses = await Promise.all(tokens.map((token) => getStatus(method, path, token)));
    expect(statuses, `${method} ${path}`).toEqual([401, 401, 403]);
    const isReadable = method === 'GET' && /^\/(v1|openapi)/.test(path);
    expect((await getStatus(method, path, 'read-token-0123456789')) !== 403, `${method} ${path}`).toBe(isReadable);
  }
  expect(await getStatus('GET', '/metrics')).toBe(401);
  expect(await getStatus('GET', '/metrics', METRICS_TOKEN)).toBe(200);
  for (const path of ['/healthz', '/readyz', '/login', '/assets/login.js'])
    expect(await getStatus('GET', path)).toBe(200);
});

test('an API client gets an error that names tgmirror token, and a browser gets the login page', async () => {
  const { requestWithoutToken } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const { body, headers } = await requestWithoutToken('/v1/status');
  expect(body).toEqual({ error: { code: 'unauthorized', message: expect.stringContaining('tgmirror token') } });
  expect(headers.get('www-authenticate')).toBe('Bearer');
  const page = await requestWithoutToken('/', { headers: { accept: 'text/html' } });
  expect(page).toMatchObject({ status: 401, text: expect.stringContaining('action="/login"') });
  expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
});

test('the session cookie is HttpOnly, does not contain the token, and expires', async () => {
  const daemon = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const getStatusWithCookie = async (cookie: string) =>
    (await daemon.requestWithoutToken('/', { headers: { cookie } })).status;
  const failedLogin = await logIn({ ...daemon, token: 'not-the-token' });
  expect(failedLogin.setCookie).toBe('');
  expect(failedLogin.headers.get('location')).toBe('/login?failed');

  const { setCookie, cookie } = await logIn(daemon);
  expect(setCookie).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(setCookie).not.toContain(daemon.token);
  expect((await logIn(daemon, { 'x-forwarded-proto': 'https' })).setCookie).toContain('; Secure');
  expect(await getStatusWithCookie(cookie)).toBe(200);
  expect(await getStatusWithCookie(cookie.replace('=', '=9'))).toBe(401);
  daemon.clock.advance(31 * DAY);
  expect(await getStatusWithCookie(cookie)).toBe(401);
});

test('the session cookie authorizes only same-origin writes, in the API and in Bull Board', async () => {
  const daemon = await createRedisDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const { cookie } = await logIn(daemon);
  const sendMutations = async (originHeaders: Record<string, string>) => {
    const headers = { cookie, ...originHeaders };
    const responses = await Promise.all([
      daemon.requestWithoutToken('/v1/accounts/pause', {
        method: 'POST',
        headers: { ...headers, ...JSON_TYPE },
        body: '{"account":"sky"}',
      }),
      daemon.requestWithoutToken('/admin/queues/api/queues/poll/pause', { method: 'PUT', headers }),
      daemon.requestWithoutToken('/logout', { method: 'POST', headers }),
    ]);
    return responses.map(({ status }) => status);
  };
  const crossOriginHeaders: Record<string, string>[] = [
    {},
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site', origin: daemon.url },
  ];
  for (const originHeaders of crossOriginHeaders)
    expect(await sendMutations(originHeaders), JSON.stringify(originHeaders)).toEqual([403, 403, 403]);
  expect((await daemon.request('/v1/accounts')).body[0].state).toBe('active');
  expect(await sendMutations({ origin: daemon.url })).toEqual([200, 200, 303]);
  expect(await sendMutations({ 'sec-fetch-site': 'same-origin' })).toEqual([200, 200, 303]);
});

test('without http.token, a token is generated, stored with mode 600, and reused', async () => {
  const { runtime, token, request } = await createDaemonEnvironment({
    config: { ...EXTERNAL_INTAKE, http: { port: 0 } },
  });
  const file = join(runtime.config.data_dir, 'http-token');
  expect(token).toMatch(/^[\da-f]{48}$/);
  expect(readFileSync(file, 'utf8').trim()).toEqual(token);
  expect(loadOrCreateHttpToken(runtime.config)).toEqual(token);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await request('/v1/status')).status).toBe(200);
  writeFileSync(file, '\n');
  expect(() => loadOrCreateHttpToken(runtime.config)).toThrow(
    expect.objectContaining({ code: 'config', message: expect.stringContaining(file) }),
  );
});

test('a port that is in use is a configuration error that names http.port', async () => {
  const { url } = await createDaemonEnvironment({ config: EXTERNAL_INTAKE });
  const second = await createTestEnvironment({ config: { http: { port: Number(new URL(url).port) } } });
  await expect(startDaemonAndWorker(second)).rejects.toMatchObject({
    code: 'config',
    message: expect.stringContaining('http.port'),
  });
});
