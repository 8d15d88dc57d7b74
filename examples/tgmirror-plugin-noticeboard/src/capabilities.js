/** @type {import('tgmirror/provider').ProviderDefinition['capabilities']} */
export const capabilities = {
  // Noticeboard has no idempotency key, so a create with an unknown outcome is read back, and held if it is absent.
  recovery: 'hold',
  editing: 'in-place',
  editKeepsUploads: true,
  deterministicIds: false,
  styleOptions: [],
};
