import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '@tgmirror/config';
import { PROVIDERS } from '@tgmirror/runtime';
import { runCommand, startCommand } from '../support/command.ts';
import { createTempDirectory, createTestEnvironment } from '../support/test-environment.ts';

export const toInputLines = (...lines: (string | number | string[])[]): string => `${lines.flat().join('\n')}\n`;

/** A bot, a channel, three accounts and an empty directory. Each list in `inputs` completes one section of `init`. */
export async function createOnboardingEnvironment() {
  const environment = await createTestEnvironment();
  const { sandbox, sky, toot, bird } = environment;
  const { telegram, bluesky, mastodon, x } = sandbox;
  const directory = createTempDirectory();
  const args = ['init', '--telegram-url', telegram.url, '--bluesky-url', bluesky.url, '--x-url', x.url];
  const { client_id, client_secret } = bird.config;
  bird.settings.acceptsOAuth1 = false;
  return {
    ...environment,
    telegram,
    directory,
    inputs: {
      bot: [telegram.token, 'n'],
      sky: ['bluesky', sky.config.identifier, sky.config.password],
      toot: ['mastodon', mastodon.url, toot.config.access_token],
      bird: ['x', '', client_id, client_secret],
      /** Declines further accounts, alerts and the systemd unit. */
      end: ['', 'n', 'n'],
    },
    secrets: [telegram.token, sky.config.password, toot.config.access_token, client_secret],
    runInit: (input: string, extraArgs: string[] = [], env = {}) =>
      runCommand(directory, [...args, ...extraArgs], { input, env }),
    startInit: () => startCommand(directory, args),
    readFile: (name: string) => readFileSync(join(directory, name), 'utf8'),
    loadWrittenConfig: (env = {}) => loadConfig({ cwd: directory, env, providers: PROVIDERS }).config,
  };
}
