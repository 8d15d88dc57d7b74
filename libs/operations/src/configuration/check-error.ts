import { UserError } from '@tgmirror/base';
import type { Finding } from '@tgmirror/diagnostics';

/** The error of an edit whose check did not pass. A warning means that the check could not be made. */
export const createCheckError = ({ status, detail, fix }: Finding): UserError =>
  new UserError(status === 'problem' ? 'refused' : 'unavailable', `Nothing was changed. ${detail} ${fix ?? ''}`.trim());
