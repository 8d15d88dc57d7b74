import { type AccountConfig, getAccountNotice, getLoginKey } from '@tgmirror/config';
import type { OperationContext } from '../context.ts';

/**
 * A configuration change that the account requires before a deadline. An account that has never logged in is not
 * expected to have a grant.
 */
export function findAccountNotice(
  { store }: Pick<OperationContext, 'store'>,
  name: string,
  account: AccountConfig,
): string | undefined {
  const [withGrant, withoutGrant] = [getAccountNotice(account, true), getAccountNotice(account, false)];
  if (withGrant === withoutGrant) return withGrant;
  const { accounts, logins } = store.social;
  const isNew = 'client_id' in account && account.client_id !== undefined && !accounts.findByName(name)?.remoteId;
  return isNew || logins.findGrant(getLoginKey(account, name)) ? withGrant : withoutGrant;
}
