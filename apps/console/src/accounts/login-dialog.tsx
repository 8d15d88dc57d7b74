import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toRequestError } from '../shell/http.ts';
import { applyOperation, callOperation } from '../shell/operations.ts';
import { usePolling } from '../shell/polling.ts';
import { Dialog } from '../ui/dialog.tsx';
import { CheckboxOption, Field, readText } from '../ui/fields.tsx';
import { ExternalLink } from '../ui/text.tsx';

export const OtherUserOption = (): VNode => (
  <CheckboxOption name="replace" title="Allow a different user" description="New posts then go to that user." />
);

/** An OAuth 2.0 login. The network redirects to the app's own callback URL, so the operator pastes that address. */
export function LoginDialog({ account, label }: { account: string; label: string }): VNode {
  const [restartCount, setRestartCount] = useState(0);
  const { data, error } = usePolling(() => callOperation('accounts.login', { account }), String(restartCount));
  const login = data?.status === 'pending' ? data : undefined;

  async function completeLogin(fields: FormData): Promise<string> {
    try {
      const input = { account, redirected_url: readText(fields, 'url'), replace: fields.has('replace') };
      const result = await applyOperation('accounts.login', input);
      return `Logged in to ${label} as ${'handle' in result ? result.handle : account}.`;
    } catch (cause) {
      // Any other failure has consumed the authorization code.
      if (toRequestError(cause).code !== 'invalid') setRestartCount((count) => count + 1);
      throw cause;
    }
  }
  return (
    <Dialog title={`Log in to ${label}`} confirmLabel="Finish" onConfirm={completeLogin}>
      {error && <p class="error-message">{error.message}</p>}
      <ol class="steps">
        <li>
          <ExternalLink url={login?.authorization_url}>Open the authorization page</ExternalLink>, and allow the app.
        </li>
        <li>
          Your browser then goes to <code>{login?.redirect_uri ?? '…'}</code>, which need not load. Copy its whole
          address.
        </li>
      </ol>
      <Field label="Address">
        <input name="url" required autocomplete="off" spellcheck={false} />
      </Field>
      <OtherUserOption />
    </Dialog>
  );
}
