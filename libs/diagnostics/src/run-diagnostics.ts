import { type AccountConfig, type ChatSelector, getAccountNotice, hashCredentials } from '@tgmirror/config';
import type { Chat } from '@tgmirror/telegram';
import { checkAccount, checkUploadLimits } from './account.ts';
import { type BotInfo, checkBotToken, checkWebhook } from './bot.ts';
import { checkAlertsChat, checkSourceChat, formatChatName } from './chats.ts';
import { BOT_TOKEN_ADVICE } from './credentials.ts';
import type { DiagnosticsDeps } from './deps.ts';
import { checkFfmpeg } from './ffmpeg.ts';
import {
  type CheckResult,
  createDiagnosis,
  createProblemFinding,
  createWarningFinding,
  type Diagnosis,
  type Finding,
} from './finding.ts';
import { checkDataDirectory, checkRedis } from './host.ts';

/** Runs every check without posting anything. */
export async function runDiagnostics(deps: DiagnosticsDeps): Promise<Diagnosis> {
  const checks = await Promise.all([
    checkDataDirectory(deps),
    checkRedis(deps),
    checkFfmpeg(),
    checkTelegram(deps),
    ...Object.entries(deps.config.accounts).map(([name, account]) => checkConfiguredAccount(deps, name, account)),
    checkNotices(deps),
    checkRoutes(deps),
    deps.checkSignatureCosts(),
  ]);
  const findings = checks.flat();
  const uploads = Object.keys(deps.config.accounts)
    .filter((name) => findings.some(({ check, status }) => check === `account ${name}` && status === 'ok'))
    .map(async (name) => checkUploadLimits(name, await deps.getProvider(name)));
  return createDiagnosis([...findings, ...(await Promise.all(uploads)).flat()]);
}

async function checkTelegram(deps: DiagnosticsDeps): Promise<Finding[]> {
  const { telegram: settings, routes } = deps.config;
  if (!settings.token) {
    const fix = `Run \`tgmirror init\`, or set telegram.token. ${BOT_TOKEN_ADVICE}`;
    return settings.intake === 'external'
      ? [
          createWarningFinding(
            'bot token',
            'No token is set, so media cannot be fetched and alerts cannot be sent.',
            fix,
          ),
        ]
      : [createProblemFinding('bot token', 'No token is set.', fix)];
  }
  const { finding, value: bot } = await checkBotToken(deps.getTelegramClient());
  if (!bot) return [finding];

  const webhook = await checkWebhook(deps.getTelegramClient(), settings);
  const sources: CheckResult<Chat>[] = [];
  // Sequential, because Telegram rate-limits a bot's requests.
  for (const from of new Set(routes.map((route) => route.from))) sources.push(await checkRouteSource(deps, bot, from));
  const chats = sources.flatMap(({ value }) => value ?? []);
  const alerts = await checkAlerts(deps, bot, chats);
  return [finding, webhook, ...checkPolling(deps), ...sources.map((source) => source.finding), alerts];
}

/** A route is pinned to the chat that had its username when it started, so that chat is checked. */
async function checkRouteSource(deps: DiagnosticsDeps, bot: BotInfo, from: ChatSelector): Promise<CheckResult<Chat>> {
  const { social, telegram } = deps.store;
  if (typeof from === 'number') {
    const current = await checkSourceChat(deps.getTelegramClient(), bot, telegram.chats.getCurrentId(from));
    return { ...current, finding: { ...current.finding, check: `channel ${from}` } };
  }
  const pinnedChatId = social.routes.findChatId(from);
  const result = await checkSourceChat(deps.getTelegramClient(), bot, from);
  const { finding, value: chat } = result;
  if (pinnedChatId === undefined || chat?.id === pinnedChatId) return result;
  if (chat) {
    const detail = `The username now belongs to another chat, ${formatChatName(chat)}, which is not mirrored.`;
    return {
      finding: createProblemFinding(
        finding.check,
        detail,
        `Set from to ${chat.id} for it, or to ${pinnedChatId} for the old one.`,
      ),
    };
  }
  const renamed = await checkSourceChat(deps.getTelegramClient(), bot, pinnedChatId);
  return { ...renamed, finding: { ...renamed.finding, check: finding.check } };
}

/** Reports the problems that only a poll detects, from the state that the last poll stored. */
function checkPolling(deps: DiagnosticsDeps): Finding[] {
  const { problem: detail, paused } = deps.getIntakeState();
  if (!detail || paused === 'webhook') return [];
  if (paused) return [createProblemFinding('polling', detail, 'When that is fixed, run `tgmirror intake resume`.')];
  return [createWarningFinding('polling', detail, '`tgmirror schedules runs` shows the last polls.')];
}

async function checkAlerts(deps: DiagnosticsDeps, bot: BotInfo, sources: Chat[]): Promise<Finding> {
  const { chat } = deps.config.alerts;
  if (chat !== undefined) {
    return (await checkAlertsChat(deps.getTelegramClient(), bot, deps.resolveAlertsChat(chat), sources)).finding;
  }
  return createWarningFinding(
    'alerts chat',
    'No alerts chat is set, so no alert is sent when a post fails.',
    'Set alerts.chat to a chat id.',
  );
}

async function checkConfiguredAccount(
  { store, getProvider }: DiagnosticsDeps,
  name: string,
  account: AccountConfig,
): Promise<Finding> {
  const { finding, value } = await checkAccount(name, account.definition, await getProvider(name));
  const stored = store.social.accounts.findByName(name);
  if (!value || !stored?.pausedBy) return finding;
  // A pause that was recorded for other credentials is cleared at the next start.
  if (stored.pausedBy === 'network' && stored.rejectedCredentials !== hashCredentials(account, name)) return finding;
  const createFinding = stored.pausedBy === 'operator' ? createWarningFinding : createProblemFinding;
  const detail = `The credentials are valid, but the account is paused. ${stored.pauseReason}`;
  return createFinding(finding.check, detail, `Run \`tgmirror accounts resume ${name}\`.`);
}

function checkNotices({ config }: DiagnosticsDeps): Finding[] {
  return Object.entries(config.accounts).flatMap(([name, account]) => {
    const notice = 'client_id' in account && account.client_id ? undefined : getAccountNotice(account, false);
    return notice ? [createWarningFinding(`account ${name}`, notice, 'docs/x.md has the steps.')] : [];
  });
}

function checkRoutes({ config: { routes, accounts } }: DiagnosticsDeps): Finding[] {
  if (routes.length === 0) {
    return [
      createWarningFinding(
        'routes',
        'No route is configured, so nothing is mirrored.',
        'Run `tgmirror init`, or add one under routes.',
      ),
    ];
  }
  return Object.keys(accounts)
    .filter((name) => !routes.some(({ to }) => to.includes(name)))
    .map((name) =>
      createWarningFinding('routes', `No route leads to ${name}.`, `Add ${name} to the \`to\` of a route.`),
    );
}
