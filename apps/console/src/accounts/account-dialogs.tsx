import type { AccountView } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toRequestError } from '../shell/http.ts';
import { applyOperation, describeReload, useOperationList } from '../shell/operations.ts';
import { Dialog, openDialog } from '../ui/dialog.tsx';
import { Field, RadioOption, readText, Select } from '../ui/fields.tsx';
import { formatCount } from '../ui/format.ts';
import { Message } from '../ui/text.tsx';
import { LoginDialog, OtherUserOption } from './login-dialog.tsx';
import { type ProviderSetup, readSecrets, readSettings, SetupFields } from './setup-fields.tsx';

export function ResumeDialog({ account: { account, label, publications } }: { account: AccountView }): VNode {
  async function resumeAccount(fields: FormData): Promise<string> {
    try {
      await applyOperation('accounts.resume', { account, skip: readText(fields, 'choice') === 'skip' });
    } catch (error) {
      if (toRequestError(error).code !== 'refused') throw error;
      throw new Error(`${label} still rejects this account, so it stays stopped. Replace its credential.`);
    }
    return `${label} is resumed.`;
  }
  return (
    <Dialog title={`Resume ${label}?`} confirmLabel="Resume" onConfirm={resumeAccount}>
      <p>
        {publications.waiting > 0 ? `${formatCount(publications.waiting, 'post')} waiting.` : 'No posts are waiting.'}
      </p>
      <RadioOption value="catch-up" title="Catch up" description="Waiting posts are published in order." isDefault />
      <RadioOption
        value="skip"
        title="Skip waiting posts"
        description="Waiting new posts are skipped permanently. Edits and retractions are still applied."
      />
    </Dialog>
  );
}

function Advice({ setup }: { setup: ProviderSetup }): VNode {
  return (
    <p class="advice muted">
      <Message text={setup.advice} />
    </p>
  );
}

export function AddAccountDialog({ providers }: { providers: [ProviderSetup, ...ProviderSetup[]] }): VNode {
  const [providerName, setProviderName] = useState(providers[0].provider);
  const setup = providers.find(({ provider }) => provider === providerName) ?? providers[0];

  async function addAccount(fields: FormData): Promise<string> {
    const account = readText(fields, 'account');
    const settings = readSettings(fields, setup.fields);
    const result = await applyOperation('accounts.add', { account, provider: setup.provider, settings });
    if (result.needs_login) openDialog(<LoginDialog account={account} label={setup.label} />);
    return describeReload(`Added ${result.handle ?? account}. Connect a channel to it under Rules.`, result.reload);
  }
  return (
    <Dialog title="Add an account" confirmLabel="Check and add" onConfirm={addAccount}>
      <Field label="Network">
        <Select
          label="Network"
          value={setup.provider}
          options={providers.map(({ provider, label }) => [provider, label])}
          onChange={setProviderName}
        />
      </Field>
      <Advice setup={setup} />
      <Field label="Name" hint="A short name by which tgmirror refers to this account.">
        <input name="account" required autocomplete="off" autocapitalize="off" spellcheck={false} />
      </Field>
      <SetupFields key={setup.provider} fields={setup.fields} />
    </Dialog>
  );
}

export function CredentialDialog({ account: { account, provider, label } }: { account: AccountView }): VNode | null {
  const { data: providers } = useOperationList('accounts.providers');
  const setup = providers?.find((candidate) => candidate.provider === provider);
  if (!setup) return null;
  const secretFields = setup.fields.filter(({ secret }) => secret).map((field) => ({ ...field, required: false }));

  async function replaceCredential(fields: FormData): Promise<string> {
    const secrets = readSecrets(fields, secretFields);
    if (!Object.values(secrets).some(Boolean)) throw new Error('Enter the new credential.');
    const result = await applyOperation('accounts.update', { account, secrets, replace: fields.has('replace') });
    if (result.needs_login) openDialog(<LoginDialog account={account} label={label} />);
    return describeReload(`The credential of ${label} is replaced.`, result.reload);
  }
  return (
    <Dialog title={`Replace the credential of ${label}`} confirmLabel="Check and save" onConfirm={replaceCredential}>
      <Advice setup={setup} />
      <SetupFields fields={secretFields} />
      <OtherUserOption />
    </Dialog>
  );
}

export function RemoveAccountDialog({ account: { account, label } }: { account: AccountView }): VNode {
  const removeAccount = async (): Promise<string> =>
    describeReload(`${label} is removed.`, (await applyOperation('accounts.remove', { account })).reload);
  return (
    <Dialog title={`Remove ${label}?`} confirmLabel="Remove" isDestructive onConfirm={removeAccount}>
      <p>Nothing more is published to it, and its credential is deleted. Its published posts stay.</p>
    </Dialog>
  );
}
