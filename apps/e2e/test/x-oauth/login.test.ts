import { once } from 'node:events';
import { createServer } from 'node:net';
import { catchUp } from '@tgmirror/operations';
import { findFreePort } from '@tgmirror/queue/testing';
import { OffsetClock } from '@tgmirror/sandbox';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCommand, runJsonCommand, startCommand } from '../support/command.ts';
import { openMirror } from '../support/mirror.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { ingestMessages } from '../support/updates.ts';
import {
  listRefreshes,
  logIn,
  pasteRedirect,
  requestAuthorization,
  useOAuth2Only,
  waitForAuthorizationUrl,
} from '../support/x-oauth.ts';

async function setUpNewApp(options = {}) {
  const environment = await createTestEnvironment(options);
  const port = await findFreePort();
  const redirectUri = `http://127.0.0.1:${port}/callback`;
  useOAuth2Only(environment);
  environment.bird.app.redirectUris = [redirectUri];
  Object.assign(environment.config.accounts.bird, { redirect_uri: redirectUri });
  environment.saveConfig();
  return { ...environment, port, redirectUri };
}

describe('accounts login', () => {
  test('completes when the browser reaches the callback, and a running process publishes waiting posts', async () => {
    const { directory, sandbox, channel, bird, redirectUri } = await setUpNewApp();
    const run = startCommand(directory, ['run']);
    channel.post('Before the login');
    await run.waitForOutput(/tgmirror accounts login bird/);

    const login = startCommand(directory, ['accounts', 'login', 'bird'], { input: '' });
    const authorizationUrl = await waitForAuthorizationUrl(login);
    expect((await fetch(`${redirectUri}?state=other&code=other`)).status).toBe(400);
    expect((await fetch(authorizationUrl)).status).toBe(200);
    const { code, stdout, stderr } = await login.exited;

    expect({ code, stdout }).toEqual({ code: 0, stdout: `${authorizationUrl}\nbird is logged in as @bird.\n` });
    expect(new URL(authorizationUrl).searchParams.get('code_challenge_method')).toBe('S256');
    await sandbox.waitFor(() => bird.history.length > 0);
    expect(bird.getTexts()).toEqual(['Before the login']);
    const output = stderr + (await run.stop()).stderr;
    for (const token of [bird.grant.accessToken, bird.grant.refreshToken]) expect(output).not.toContain(token);
  });

  test('accepts a pasted URL for a public client, while another program uses the callback port', async () => {
    const { directory, bird, config, saveConfig, port } = await setUpNewApp();
    bird.app.clientSecret = config.accounts.bird.client_secret = undefined;
    saveConfig();
    const otherProgram = createServer().listen(port, '127.0.0.1');
    onTestFinished(() => void otherProgram.close());
    await once(otherProgram, 'listening');

    const { stdout } = await pasteRedirect(startCommand(directory, ['accounts', 'login', 'bird', '--json']));
    expect(JSON.parse(stdout)).toEqual({ account: 'bird', status: 'logged_in', handle: 'bird' });
    expect(await runJsonCommand(directory, 'doctor')).toMatchObject({ ok: true });
    expect(await runCommand(directory, ['accounts', 'login', 'bird'])).toMatchObject({ code: 2 });
  });

  test('rejects a URL of another login, a denied authorization, an expired code and a wrong secret', async () => {
    const clock = new OffsetClock();
    const environment = await setUpNewApp({ clock });
    const mirror = await openMirror(environment, { clock });
    const startLogin = async () =>
      requestAuthorization((await mirror.call('accounts.login', { account: 'bird' })).authorization_url);
    const completeLogin = (redirected_url) => mirror.call('accounts.login', { account: 'bird', redirected_url });

    await expect(completeLogin('anything')).rejects.toMatchObject({ code: 'conflict' });
    const [earlier, current] = [await startLogin(), await startLogin()];
    await expect(completeLogin(earlier)).rejects.toMatchObject({ code: 'invalid' });
    clock.advance(31_000);
    await expect(completeLogin(current)).rejects.toThrow(/30 seconds/);
    environment.bird.app.clientSecret = 'rotated';
    await expect(logIn(mirror)).rejects.toThrow(/client_secret/);
    environment.bird.app.signedIn = undefined;
    await expect(logIn(mirror)).rejects.toThrow(/access_denied/);
    await expect(logIn(mirror, 'sky')).rejects.toMatchObject({ code: 'config' });
  });

  test('keeps separate grants for two accounts of one app, whichever user the browser is signed in as', async () => {
    const environment = await setUpNewApp();
    const { sandbox, bird, config, channel } = environment;
    config.accounts.owl = config.accounts.bird;
    config.routes[0].to = ['bird', 'owl'];
    const mirror = await openMirror(environment);
    await logIn(mirror);

    await expect(logIn(mirror, 'owl')).rejects.toThrow(/@bird\b.* account bird/);
    const owl = sandbox.x.addAccount('owl', {}, bird.app);
    await logIn(mirror, 'owl');
    const personal = sandbox.x.addAccount('personal', {}, bird.app);
    await expect(logIn(mirror)).rejects.toThrow(/@personal\b.*--replace/);
    await ingestMessages(mirror, channel.post('First'));
    await catchUp(mirror.runtime);

    await logIn(mirror, 'bird', { replace: true });
    await ingestMessages(mirror, channel.post('Second'));
    await catchUp(mirror.runtime);
    expect({ bird: bird.getTexts(), owl: owl.getTexts(), personal: personal.getTexts() }).toEqual({
      bird: ['First'],
      owl: ['First', 'Second'],
      personal: ['Second'],
    });
  });
});

describe('a stateless action', () => {
  const postStateless = (directory, text, env = {}) =>
    runCommand(directory, ['action', 'x.create_post', '--params', JSON.stringify({ text }), '--stateless'], { env });

  test('uses the token that `accounts token` prints, and consumes no refresh token', async () => {
    const environment = await setUpNewApp();
    const { directory, bird, config, saveConfig } = environment;
    config.accounts.bird.oauth2_access_token = `$\{X_TOKEN:-}`;
    saveConfig();
    await pasteRedirect(startCommand(directory, ['accounts', 'login', 'bird']));
    const { grant } = bird;

    expect((await postStateless(directory, 'No token')).stderr).toContain('oauth2_access_token');
    const { stdout } = await runCommand(directory, ['accounts', 'token', 'bird']);
    expect(await postStateless(directory, 'With a token', { X_TOKEN: stdout.trim() })).toMatchObject({ code: 0 });
    expect(bird.getTexts()).toEqual(['With a token']);
    expect(bird.grant).toBe(grant);
    expect(listRefreshes(environment)).toEqual([]);
  });

  test('signs with OAuth 1.0a keys instead of exchanging them, which would invalidate the stored grant', async () => {
    const { directory, bird } = await createTestEnvironment();
    expect(await postStateless(directory, 'Signed')).toMatchObject({ code: 0 });
    expect(bird.grant).toBeUndefined();
  });
});
