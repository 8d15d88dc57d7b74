import { toIsoTime, UserError } from '@tgmirror/base';
import {
  confirmDeletion,
  type DeletionDeps,
  dismissDeletion,
  listPossibleDeletions,
  listProbeProblems,
  listSuspicions,
  runProbePass,
  type Suspicion,
} from '@tgmirror/deletions';
import { getPlainText } from '@tgmirror/post';
import { formatRef, getSourceKey } from '@tgmirror/telegram';
import type { OperationContext } from './context.ts';
import type { PossibleDeletionRow } from './contracts/deletions.ts';
import type { OperationResult, ParsedInput } from './contracts/index.ts';
import type { FleetStatus } from './contracts/status.ts';
import { getMirroredMessage } from './mirroring/lookup.ts';
import { publishAndWait } from './mirroring/publish-inline.ts';
import { toPublicationRow } from './mirroring/views.ts';
import { resolveChat } from './projection/resolve.ts';

/** `detectedBy` excludes the possible deletions that were detected after that time. */
type Selector = ParsedInput<'deletions.confirm'> & { detectedBy?: number };
type Decision = OperationResult<'deletions.confirm'>;

export const createDeletionDeps = (context: OperationContext): DeletionDeps => ({
  ...context,
  planner: context.mirroring.planner,
});

export function listPossibleDeletionRows(context: OperationContext): PossibleDeletionRow[] {
  return listPossibleDeletions(createDeletionDeps(context)).map(
    ({ source, doubt, reason, detectedAt, publications }) => ({
      ref: formatRef(source.chatId, source.messageId),
      chat_id: source.chatId,
      text: getPlainText(source.post),
      cause: doubt,
      reason,
      detected_at: toIsoTime(detectedAt),
      publications: publications.map((publication) => toPublicationRow(context, publication)),
    }),
  );
}

export function getDeletionStatus(context: OperationContext): FleetStatus['deletions'] {
  const deps = createDeletionDeps(context);
  return {
    possible: listSuspicions(deps).length,
    problems: listProbeProblems(deps).map(({ chatId, code, message, fix }) => ({
      chat_id: chatId,
      code,
      message: `${message} ${fix}`,
    })),
  };
}

export const confirmDeletions = (context: OperationContext, selector: Selector): Promise<Decision> =>
  decideDeletions(context, selector, confirmDeletion);

export const dismissDeletions = (context: OperationContext, selector: Selector): Promise<Decision> =>
  decideDeletions(context, selector, dismissDeletion);

export async function checkDeletions(context: OperationContext): Promise<OperationResult<'deletions.check'>> {
  return { probed: await runProbePass(createDeletionDeps(context)) };
}

async function decideDeletions(
  context: OperationContext,
  selector: Selector,
  applyDecision: typeof confirmDeletion,
): Promise<Decision> {
  const deps = createDeletionDeps(context);
  const decided = await context.mirroring.write((transaction) => {
    const selected = listPossibleDeletions(deps, listSuspicions(deps).filter(createMatcher(context, selector)));
    if (selected.length === 0)
      throw new UserError(
        'conflict',
        `${selector.ref ?? selector.chat} has no possible deletion that awaits a decision.`,
      );
    for (const { source } of selected) applyDecision(transaction, deps, source);
    return selected;
  });
  const publications = await publishAndWait(
    context,
    decided.flatMap((deletion) => deletion.publications),
  );
  return { posts: decided.length, publications: publications.map((row) => toPublicationRow(context, row)) };
}

function createMatcher(
  context: OperationContext,
  { ref, chat = '', detectedBy = Infinity }: Selector,
): (suspicion: Suspicion) => boolean {
  if (ref !== undefined) {
    const source = context.store.social.sources.find(getSourceKey(getMirroredMessage(context, ref)));
    return ({ sourceId }) => sourceId === source?.id;
  }
  const chatId = resolveChat(context, chat);
  return (suspicion) => suspicion.chatId === chatId && suspicion.detectedAt <= detectedBy;
}
