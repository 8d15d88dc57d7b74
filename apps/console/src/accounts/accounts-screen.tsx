import type { VNode } from 'preact';
import { ReadOnlyNotice } from '../rules/read-only-notice.tsx';
import { useOperationList } from '../shell/operations.ts';
import { useDebounced, useQuery } from '../shell/polling.ts';
import { setParameters, useUrl } from '../shell/router.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { SearchBox } from '../ui/fields.tsx';
import { Section } from '../ui/section.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { AddAccountDialog, RemoveAccountDialog } from './account-dialogs.tsx';
import { AccountItem, CredentialButtons } from './account-item.tsx';

const PAGE_SIZE = 12;

export function AccountsScreen(): VNode {
  const parameters = useUrl().searchParams;
  const typedQuery = parameters.get('query') ?? '';
  const query = useDebounced(typedQuery.trim());
  const limit = Math.max(Math.floor(Number(parameters.get('count'))) || 0, PAGE_SIZE);
  const { data } = useQuery('accounts', { query, limit });
  const { data: file } = useOperationList('routes.list');
  const [firstProvider, ...otherProviders] = useOperationList('accounts.providers').data ?? [];
  const controls = (
    <>
      <SearchBox
        label="Search accounts"
        placeholder="Name, network or handle"
        value={typedQuery}
        onChange={(value) => setParameters({ query: value, count: undefined })}
      />
      {file?.writable && firstProvider && (
        <ActionButton
          label="Add account"
          class="primary"
          action={() => openDialog(<AddAccountDialog providers={[firstProvider, ...otherProviders]} />)}
        />
      )}
    </>
  );
  return (
    <main>
      <ReadOnlyNotice file={file} />
      <Section id="accounts" title="Accounts" controls={controls}>
        {data?.account_count === 0 && (
          <EmptyState title={query ? 'No account found' : 'No accounts yet'}>
            {query ? 'No name, network or handle contains these words.' : 'Add the first account to mirror to.'}
          </EmptyState>
        )}
        <ul class="account-grid">
          {data?.accounts.map((account) => (
            <AccountItem key={account.account} account={account} now={data.now}>
              <div class="remedies">
                <CredentialButtons account={account} />
                {file?.writable && (
                  <ActionButton
                    label="Remove"
                    aria-label={`Remove ${account.label}`}
                    action={() => openDialog(<RemoveAccountDialog account={account} />)}
                  />
                )}
              </div>
            </AccountItem>
          ))}
        </ul>
        {data && (
          <ShowMore
            count={data.accounts.length}
            hasMore={data.account_count > data.accounts.length}
            onClick={() => setParameters({ count: limit + PAGE_SIZE })}
          >
            <span class="muted">
              {data.accounts.length} of {data.account_count.toLocaleString()}
            </span>
          </ShowMore>
        )}
      </Section>
    </main>
  );
}
