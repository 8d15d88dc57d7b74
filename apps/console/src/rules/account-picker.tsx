import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { CheckboxGroup } from './checkbox-group.tsx';

const MAX_SHOWN_COUNT = 8;

interface AccountPickerProps {
  accounts: Choices['accounts'];
  selected: string[];
  onChange(selected: string[]): void;
}

/** With many accounts, shows those that match a search, starting with the ones that were selected initially. */
export function AccountPicker({ accounts, selected, onChange }: AccountPickerProps): VNode {
  const [query, setQuery] = useState('');
  const [initial] = useState(() => new Set(selected));
  const matches = accounts
    .filter(({ account, label }) => `${account} ${label}`.toLowerCase().includes(query.trim().toLowerCase()))
    .sort((a, b) => Number(initial.has(b.account)) - Number(initial.has(a.account)));
  const hasSearch = accounts.length > MAX_SHOWN_COUNT;
  return (
    <div class="stack">
      {accounts.length === 0 && <p class="muted">There is no account yet. Add one under Accounts.</p>}
      {hasSearch && (
        <input
          type="search"
          aria-label="Find an account"
          placeholder="Find an account"
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
      )}
      <CheckboxGroup
        options={matches.slice(0, MAX_SHOWN_COUNT).map(({ account, label }) => [account, label])}
        selected={selected}
        onChange={onChange}
      />
      {hasSearch && (
        <p class="muted">
          {selected.length} of {accounts.length} selected
        </p>
      )}
    </div>
  );
}
