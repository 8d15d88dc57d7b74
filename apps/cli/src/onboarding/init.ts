import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { getErrorMessage, systemClock, UserError } from '@tgmirror/base';
import { baseUrl, CONFIG_FILE, EnvFile, loadConfig, parseConfig } from '@tgmirror/config';
import { openBaseRuntime, openRuntime, PROVIDERS } from '@tgmirror/runtime';
import { Prompter } from '../terminal/prompter.ts';
import { type NewAccount, promptForAccounts } from './accounts.ts';
import { promptForBot } from './bot.ts';
import { ChatDiscovery } from './chat-discovery.ts';
import { promptForAlertsChat, promptForChannel } from './chats.ts';
import { type Answers, renderConfigFile, toChatSelector } from './config-file.ts';
import { promptForLanguage } from './language.ts';
import { assertWritable, writeFilesAtomically } from './output-files.ts';
import { renderServiceUnit, UNIT_FILE } from './service-unit.ts';

export interface InitOptions {
  /** The file to write. Default: tgmirror.yaml in the working directory. */
  config?: string;
  /** `telegramUrl`, and the same for each provider's name. */
  [urlOption: `${string}Url`]: string | undefined;
  proxy?: string;
}

/** The --json output of `tgmirror init`: the paths written and the main settings. */
export interface InitResult {
  config: string;
  env: string;
  service: string | null;
  bot: string;
  intake: Answers['bot']['intake'];
  channel: string | number;
  accounts: string[];
  alerts_chat: number | null;
}

/** Prompts for every setting that publishing needs. Writes no file until the last prompt is answered. */
export async function runInit(options: InitOptions): Promise<InitResult> {
  using prompter = createPrompter();
  return await createConfiguration(prompter, options);
}

/** Offers `init` when a command finds no configuration. Resolves to false if the user declines. */
export async function offerInit(): Promise<boolean> {
  using prompter = createPrompter();
  if (!(await prompter.confirm('There is no configuration yet. Set one up now?', true))) return false;
  await createConfiguration(prompter, {});
  return true;
}

function createPrompter(): Prompter {
  const hint = 'Run `tgmirror init` on a terminal, or pipe one line for each question.';
  return new Prompter(new UserError('config', `Standard input ended early, so nothing was written. ${hint}`));
}

async function createConfiguration(prompter: Prompter, options: InitOptions): Promise<InitResult> {
  const config = resolve(options.config ?? CONFIG_FILE);
  const envPath = join(dirname(config), '.env');
  const unitPath = join(dirname(config), UNIT_FILE);
  const urls = parseUrlOptions(options);
  [config, envPath].forEach(assertWritable);
  if (!(await confirmOverwrite(prompter, config))) {
    throw new UserError('conflict', `${config} is unchanged. To write another file, use --config FILE.`);
  }

  prompter.print('This takes about five minutes. It posts nothing, and writes no file until the end.');
  const startedAt = systemClock.now();
  const answers = await collectAnswers(prompter, urls, options.proxy);
  prompter.print('', '5. The service');
  const shouldWriteUnit = await prompter.confirm(
    'Write a systemd unit, to keep tgmirror running on a Linux server?',
    false,
  );
  const service = shouldWriteUnit && (await confirmOverwrite(prompter, unitPath)) ? unitPath : null;
  const language = await promptForLanguage(prompter);

  const env = EnvFile.read(envPath);
  const text = renderConfigFile({ ...answers, language }, env);
  writeFilesAtomically([
    { path: envPath, text: env.text, mode: 0o600 },
    { path: config, text, mode: 0o644 },
    ...(service ? [{ path: service, text: renderServiceUnit(config), mode: 0o644 }] : []),
  ]);
  await initializeStore(config, startedAt, answers.accounts).catch((error) =>
    prompter.printError(getErrorMessage(error)),
  );
  prompter.print('');

  const { bot, channel, accounts, alertsChat } = answers;
  return {
    config,
    env: envPath,
    service,
    bot: `@${bot.me.username}`,
    intake: bot.intake,
    channel: toChatSelector(channel),
    accounts: accounts.map(({ name }) => name),
    alerts_chat: alertsChat,
  };
}

/** Keyed by `telegram` or a provider's name. */
type ServerUrls = Partial<Record<string, string>>;

function parseUrlOptions(options: InitOptions): ServerUrls {
  const parseUrl = (network: string, url?: string): string | undefined => {
    const { data, success } = baseUrl.optional().safeParse(url);
    if (success) return data;
    throw new UserError('invalid', `--${network}-url: expected an absolute URL, starting with https://`);
  };
  return Object.fromEntries(
    ['telegram', ...PROVIDERS.names].map((name) => [name, parseUrl(name, options[`${name}Url`])]),
  );
}

const confirmOverwrite = async (prompter: Prompter, path: string): Promise<boolean> =>
  !existsSync(path) || prompter.confirm(`${path} exists. Replace it?`, false);

async function collectAnswers(
  prompter: Prompter,
  { telegram: apiUrl, ...providerUrls }: ServerUrls,
  proxy?: string,
): Promise<Answers> {
  await using runtime = openBaseRuntime({
    config: parseConfig({ proxy, telegram: { api_url: apiUrl } }, { baseDir: '.' }),
  });
  const bot = await promptForBot(prompter, runtime);
  const discovery = bot.intake === 'poll' ? new ChatDiscovery(prompter, bot.client, runtime.clock) : undefined;
  const channel = await promptForChannel({ prompter, bot, discovery });
  const accounts = await promptForAccounts(prompter, runtime, providerUrls);
  const alertsChat = await promptForAlertsChat({ prompter, bot, discovery }, channel);
  return { proxy, apiUrl, bot, channel, accounts, alertsChat };
}

/** Stores the OAuth grants, and backdates the route to `startedAt`, so that posts made since then count as new. */
async function initializeStore(file: string, startedAt: number, accounts: NewAccount[]): Promise<void> {
  const { config } = loadConfig({ file, cwd: process.cwd(), env: process.env, providers: PROVIDERS });
  await using runtime = await openRuntime({ config, clock: { ...systemClock, now: () => startedAt } });
  await runtime.syncConfiguration();
  for (const { name, grant } of accounts) if (grant) await runtime.saveGrant(name, grant);
}
