import { createWarningFinding, type Finding, formatChatName, formatChatSelector } from '@tgmirror/diagnostics';
import type { DeletionDeps } from './deps.ts';
import { listProbeProblems, MANUAL_FIX } from './problems.ts';
import { isProbeEnabled, resolvePolicy } from './watched-post.ts';

const CHECK_NAME = 'deletions';

/** Reports where the probe has failed, and where it is expected to. It probes no post. */
export async function checkDeletionProbe(deps: DeletionDeps): Promise<Finding[]> {
  const { config, store } = deps;
  const findings = listProbeProblems(deps).map(({ message, fix }) => createWarningFinding(CHECK_NAME, message, fix));
  if (!isProbeEnabled(config)) return findings;
  const routes = config.routes.filter(({ deletions }) => resolvePolicy(config, deletions) !== 'ignore');
  for (const from of new Set(routes.map((route) => route.from))) {
    const selector = store.social.routes.findChatId(String(from)) ?? from;
    const chat = await deps.getTelegramClient().call('getChat', { chat_id: formatChatSelector(selector) });
    if (chat.kind !== 'ok' || chat.result.available_reactions?.length !== 0) continue;
    const { foundAt, problem } = store.deletions.getChat(chat.result.id);
    if (foundAt !== null || problem) continue;
    const detail = `Reactions are off in ${formatChatName(chat.result)}, so deletions may not be detected.`;
    findings.push(createWarningFinding(CHECK_NAME, detail, `Turn reactions on. ${MANUAL_FIX}`));
  }
  return findings;
}
