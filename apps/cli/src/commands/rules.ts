import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { addOperation } from '../operation-command.ts';
import { formatRuleSuggestions } from '../views/rules.ts';

export function addRuleCommands(program: Command): void {
  addOperation(
    addCommandGroup(program, 'rules', 'Suggest rules that remove signatures and skip adverts'),
    'rules.suggest',
    {
      fields: { chat: '<chat>' },
      examples: ['rules suggest @my_channel', 'rules suggest @my_channel --account bird --json'],
      format: formatRuleSuggestions,
    },
  );
}
