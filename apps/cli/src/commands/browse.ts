import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { addOperation } from '../operation-command.ts';
import { formatTable } from '../terminal/layout.ts';
import { formatChatTable, formatMessageDetails, formatMessageTable, formatUpdateTable } from '../views/projection.ts';

const formatCursorOption = ({ cursor }: { cursor: number }): string => `--cursor ${cursor}`;
const TIME_RANGE_FIELDS = { since: '--since <time>', until: '--until <time>' };

export function addBrowseCommands(program: Command): void {
  const chats = addCommandGroup(program, 'chats', 'List the chats that the bot has seen');
  addOperation(chats, 'chats.list', {
    examples: ['chats list'],
    format: formatChatTable,
    formatNextPageOption: formatCursorOption,
  });

  const messages = addCommandGroup(program, 'messages', 'List, show and search the stored messages');
  addOperation(messages, 'messages.list', {
    fields: TIME_RANGE_FIELDS,
    examples: ['messages list --chat @my_channel --limit 10', 'messages list --since 2024-05-01 --media photo --json'],
    format: formatMessageTable,
    formatNextPageOption: formatCursorOption,
  });
  addOperation(messages, 'messages.show', {
    fields: { ref: '<ref>' },
    examples: ['messages show @my_channel/42'],
    format: formatMessageDetails,
  });
  addOperation(messages, 'messages.search', {
    fields: { query: '<words...>', ...TIME_RANGE_FIELDS },
    prepare: (input) => ({ ...input, query: [input.query].flat().join(' ') }),
    examples: ['messages search ridge trail --chat @my_channel'],
    format: formatMessageTable,
    formatNextPageOption: formatCursorOption,
  });

  const updates = addCommandGroup(program, 'updates', 'List the audit log of updates, and retry parked ones');
  addOperation(updates, 'updates.list', {
    examples: ['updates list --kind channel_post', 'updates list --parked'],
    format: formatUpdateTable,
    formatNextPageOption: formatCursorOption,
  });
  addOperation(updates, 'updates.retry', {
    fields: { id: '[id]' },
    examples: ['updates retry'],
    format: (rows) =>
      formatTable(
        rows,
        { id: (row) => row.id, status: (row) => row.status, error: (row) => row.error },
        { empty: 'No updates are parked.' },
      ),
    isFailure: (rows) => rows.some(({ status }) => status === 'parked'),
    publishes: true,
  });
}
