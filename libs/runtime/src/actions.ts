import { type Actions, getActionContracts } from '@tgmirror/operations';
import { PROVIDERS } from './providers.ts';

/** The contract of every action of every registered provider, by `provider.verb`. */
export const actions: Actions = getActionContracts(PROVIDERS);
