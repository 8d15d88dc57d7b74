import type { ProviderDefinition } from '@tgmirror/provider-sdk';

export const capabilities: ProviderDefinition['capabilities'] = {
  recovery: 'resend',
  editing: 'in-place',
  editKeepsUploads: true,
  needsVerification: true,
  deterministicIds: false,
  styleOptions: ['visibility', 'backfill_visibility', 'unlisted_continuations'],
};
