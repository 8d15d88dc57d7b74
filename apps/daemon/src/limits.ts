import { MIB } from '@tgmirror/base';

/** Maximum request body sizes, in bytes. */
export const BODY_LIMIT = {
  json: 4 * MIB,
  updates: 32 * MIB,
  /** Telegram's largest upload, 50 MB, as base64. */
  files: 72 * MIB,
};
