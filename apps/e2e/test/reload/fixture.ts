import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLogger, systemClock } from '@tgmirror/base';
import { loadConfig } from '@tgmirror/config';
import { InProcessJobQueue } from '@tgmirror/queue';
import { openRuntime, PROVIDERS, QUEUE_NAMES } from '@tgmirror/runtime';
import { startWorker } from '@tgmirror/worker';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { createTestEnvironment, type TestEnvironmentOptions } from '../support/test-environment.ts';

/** A test environment with a YAML file, and a second channel and account that the file does not name yet. */
export async function createReloadEnvironment(options: TestEnvironmentOptions = {}) {
  const environment = await createTestEnvironment(options);
  const { directory, sandbox, config } = environment;
  const readFile = (name = 'tgmirror.yaml') => readFileSync(join(directory, name), 'utf8');
  const writeFile = (name: string, text: string) => writeFileSync(join(directory, name), text);
  const saveConfig = () => writeFile('tgmirror.yaml', `# Our mirrors\n${stringify(config)}`);
  saveConfig();

  /** Opens the data directory with the file as it is now, as a command does. */
  async function openFile(env = {}, clock = systemClock) {
    const runtime = await openRuntime({
      config: loadConfig({ cwd: directory, env, providers: PROVIDERS }).config,
      clock,
      log: createLogger('silent'),
      cards: { fetch: async () => undefined },
    });
    onTestFinished(() => runtime.close());
    return runtime;
  }

  async function startService(env = {}, clock = systemClock) {
    const runtime = await openFile(env, clock);
    const worker = await startWorker(runtime, new InProcessJobQueue(runtime.log), QUEUE_NAMES);
    onTestFinished(() => worker.close());
    return runtime;
  }

  const sport = sandbox.telegram.addChannel({ username: 'sport' });
  const fans = sandbox.mastodon.addAccount('fans');
  const addSecondRoute = () => {
    config.accounts.fans = fans.config;
    config.routes.push({ from: '@sport', to: ['fans'] });
    saveConfig();
  };
  return { ...environment, sport, fans, addSecondRoute, saveConfig, readFile, writeFile, openFile, startService };
}
