import type { ProviderDefinition } from '@tgmirror/provider-sdk';

export const capabilities: ProviderDefinition['capabilities'] = {
  recovery: 'hold',
  editing: 'in-place',
  editKeepsUploads: true,
  attachesFiles: true,
  lacksReplies: true,
  extraContent: ['formatting', 'documents'],
  deterministicIds: false,
  styleOptions: [],
};
