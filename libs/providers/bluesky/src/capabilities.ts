import { MINUTE } from '@tgmirror/base';
import type { ProviderDefinition } from '@tgmirror/provider-sdk';

/** The AppView applies one update of a post, within this long of first indexing it. */
export const EDIT_WINDOW_MS = 5 * MINUTE;

export const capabilities: ProviderDefinition['capabilities'] = {
  recovery: 'replay',
  editing: 'recreate',
  editWindowMs: EDIT_WINDOW_MS,
  editKeepsUploads: true,
  deterministicIds: true,
  styleOptions: ['self_labels', 'spoiler_label'],
};
