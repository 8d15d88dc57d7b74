import type { ProviderDefinition } from '@tgmirror/provider-sdk';

export const capabilities: ProviderDefinition['capabilities'] = {
  recovery: 'hold',
  editing: 'new-id',
  editKeepsUploads: false,
  deterministicIds: false,
  styleOptions: [],
};
