import type { OperationResult, PossibleDeletionRow } from '@tgmirror/operations';
import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { addOperation } from '../operation-command.ts';
import { requireConfirmation } from '../terminal/confirm.ts';
import { formatCount, formatTimeAgo } from '../terminal/format.ts';
import { formatTable, joinBlocks } from '../terminal/layout.ts';
import { formatPublicationTable } from '../views/publications.ts';

const fields = { ref: '[ref]' };

export function addDeletionCommands(program: Command): void {
  const deletions = addCommandGroup(program, 'deletions', 'List, confirm and dismiss possible deletions in Telegram');
  addOperation(deletions, 'deletions.list', { examples: ['deletions list'], format: formatPossibleDeletions });
  addOperation(deletions, 'deletions.confirm', {
    fields,
    examples: ['deletions confirm @my_channel/42', 'deletions confirm --chat @my_channel --yes'],
    async run(call, input, { command }) {
      const subject = input.ref ?? `every possibly deleted post of ${input.chat}`;
      if (!command.opts().yes) await requireConfirmation(`Permanently remove the copies of ${subject}?`);
      return call(input);
    },
    format: (result) => formatDecision('Confirmed', result),
    isFailure: ({ publications }) => publications.some(({ status }) => status !== 'retracted'),
  }).option('-y, --yes', 'Skip the confirmation prompt');
  addOperation(deletions, 'deletions.dismiss', {
    fields,
    examples: ['deletions dismiss @my_channel/42', 'deletions dismiss --chat @my_channel'],
    format: (result) => formatDecision('Dismissed', result),
  });
  addOperation(deletions, 'deletions.check', {
    examples: ['deletions check'],
    format: ({ probed }) => `Probed ${formatCount(probed, 'post')}.`,
    publishes: true,
  });
}

function formatPossibleDeletions(rows: PossibleDeletionRow[]): string {
  const table = formatTable(
    rows,
    {
      ref: (row) => row.ref,
      detected: (row) => formatTimeAgo(row.detected_at),
      cause: (row) => row.cause,
      text: (row) => row.text,
    },
    { empty: 'No possible deletion awaits a decision.' },
  );
  return joinBlocks(table, [...new Set(rows.map(({ cause, reason }) => `${cause}: ${reason}`))].join('\n'));
}

const formatDecision = (verb: string, { posts, publications }: OperationResult<'deletions.confirm'>): string =>
  joinBlocks(`${verb} ${formatCount(posts, 'possible deletion')}.`, formatPublicationTable(publications));
