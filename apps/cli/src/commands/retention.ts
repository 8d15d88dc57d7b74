import type { OperationResult } from '@tgmirror/operations';
import type { Command } from 'commander';
import { addOperation } from '../operation-command.ts';
import { printNotice } from '../output.ts';
import { requireConfirmation } from '../terminal/confirm.ts';
import { formatCount, joinPhrases } from '../terminal/format.ts';

const formatCounts = ({ messages, updates, files }: OperationResult<'prune'>): string =>
  joinPhrases(formatCount(messages, 'message'), formatCount(updates, 'update'), files && formatCount(files, 'file'));

export function addRetentionCommands(program: Command): void {
  addOperation(program, 'prune', {
    examples: ['prune'],
    run(call, input, { runtime }) {
      const { message_days, media_days } = runtime.config.retention;
      if (!message_days && !media_days)
        printNotice('Set retention.message_days or retention.media_days to remove anything.');
      return call(input);
    },
    format: (counts) => `Removed ${formatCounts(counts)}.`,
  });

  addOperation(program, 'forget', {
    summary: 'Erase a chat or a sender from the database, the search index and the media directory',
    fields: { yes: ['-y, --yes', 'Skip the confirmation prompt'] },
    examples: ['forget --chat -1001234567890', 'forget --sender @someone --yes'],
    async run(call, input) {
      if (input.yes) return call(input);
      const estimate = await call(input);
      const question = `Permanently erase ${formatCounts(estimate)} of ${estimate.id}?`;
      await requireConfirmation(formatPublicCopies(estimate, input.chat !== undefined) + question, { ...estimate });
      return call({ ...input, yes: true });
    },
    format: (result) => `${formatPublicCopies(result, false)}Erased ${formatCounts(result)} of ${result.id}.`,
  });
}

function formatPublicCopies({ public_copies: count }: OperationResult<'forget'>, isPermanent: boolean): string {
  if (count === 0) return '';
  const consequence = isPermanent ? ', and can no longer be retracted' : '';
  return `${formatCount(count, 'publication')} will stay on the networks${consequence}. `;
}
