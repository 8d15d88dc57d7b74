import { fileURLToPath } from 'node:url';
import { type EnvFile, getSecretVariableName } from '@tgmirror/config';
import { PROVIDERS } from '@tgmirror/runtime';
import type { Chat } from '@tgmirror/telegram';
import { Document, isSeq } from 'yaml';
import type { NewAccount } from './accounts.ts';
import type { VerifiedBot } from './bot.ts';

/** The build writes the schema next to the bundle. */
const SCHEMA_PATH = fileURLToPath(new URL('tgmirror.schema.json', import.meta.url));

export interface Answers {
  proxy?: string;
  apiUrl?: string;
  bot: VerifiedBot;
  channel: Chat;
  accounts: NewAccount[];
  alertsChat: number | null;
  language?: string;
}

export const toChatSelector = ({ id, type, username }: Chat): string | number =>
  username && type !== 'private' ? `@${username}` : id;

/** Returns the content of tgmirror.yaml. Each secret is added to `env` and referenced as `${NAME}`. */
export function renderConfigFile(
  { proxy, apiUrl, bot, channel, accounts, alertsChat, language }: Answers,
  env: EnvFile,
): string {
  const document = new Document({
    proxy: proxy && env.addSecret('PROXY_URL', proxy),
    telegram: { token: env.addSecret('TELEGRAM_BOT_TOKEN', bot.token), api_url: apiUrl, intake: bot.intake },
    accounts: Object.fromEntries(accounts.map((account) => [account.name, toAccountEntry(account, env)])),
    routes: [
      {
        from: toChatSelector(channel),
        to: accounts.map(({ name }) => name),
        language,
        hashtags: { exclude: ['nomirror'] },
      },
    ],
    alerts: alertsChat === null ? undefined : { chat: alertsChat },
  });
  for (const path of [['to'], ['hashtags', 'exclude']]) {
    const list = document.getIn(['routes', 0, ...path]);
    if (isSeq(list)) list.flow = true;
  }
  document.commentBefore = ` yaml-language-server: $schema=${SCHEMA_PATH}\n The secrets are in .env, beside this file.`;
  return document.toString({ flowCollectionPadding: false });
}

function toAccountEntry({ name, provider, settings, secrets }: NewAccount, env: EnvFile): object {
  const references = Object.entries(secrets).map(([key, secret]) => {
    const variable = getSecretVariableName(name, PROVIDERS.get(provider).setup.variableSuffixes?.[key] ?? key);
    return [key, env.addSecret(variable, secret)];
  });
  return { provider, ...settings, ...Object.fromEntries(references) };
}
