export { checkAccount } from './account.ts';
export { type BotInfo, checkBotToken, getUrlHost } from './bot.ts';
export { checkAlertsChat, checkSourceChat, formatChatName, formatChatSelector, isChatMember } from './chats.ts';
export { BOT_TOKEN_ADVICE } from './credentials.ts';
export type { DiagnosticsDeps } from './deps.ts';
export { getDiskUsage } from './disk.ts';
export {
  type CheckResult,
  createDiagnosis,
  createProblemFinding,
  createWarningFinding,
  type Diagnosis,
  diagnosisSchema,
  type Finding,
} from './finding.ts';
export { checkDataDirectory } from './host.ts';
export { runDiagnostics } from './run-diagnostics.ts';
