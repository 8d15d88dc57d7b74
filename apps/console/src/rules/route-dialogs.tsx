import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { applyOperation, describeReload } from '../shell/operations.ts';
import { setParameters } from '../shell/router.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, readText } from '../ui/fields.tsx';
import { AccountPicker } from './account-picker.tsx';
import type { RouteEntry } from './draft.ts';

export function AddRouteDialog({ choices: { chats, accounts } }: { choices: Choices }): VNode {
  const [to, setTo] = useState<string[]>([]);

  async function addRoute(fields: FormData): Promise<string> {
    if (to.length === 0) throw new Error('Select at least one account.');
    const { route, reload } = await applyOperation('routes.add', { from: readText(fields, 'from'), to });
    setParameters({ route: route.id });
    return describeReload('The channel is added. Its new posts are mirrored from now on.', reload);
  }
  return (
    <Dialog title="Add a channel" confirmLabel="Check and add" onConfirm={addRoute}>
      <Field label="Channel" hint="Its @username or t.me link. First make the bot an administrator of it.">
        <input name="from" list="known-chats" required autocomplete="off" autocapitalize="off" spellcheck={false} />
      </Field>
      <datalist id="known-chats">
        {chats.map(({ id, title, username }) => (
          <option key={id} value={username ? `@${username}` : id} label={title} />
        ))}
      </datalist>
      <fieldset>
        <legend>Mirror to</legend>
        <AccountPicker accounts={accounts} selected={to} onChange={setTo} />
      </fieldset>
    </Dialog>
  );
}

export function RemoveRouteDialog({ route, chatTitle }: { route: RouteEntry; chatTitle: string }): VNode {
  const removeRoute = async (): Promise<string> =>
    describeReload('The route is removed.', (await applyOperation('routes.remove', { route: route.id })).reload);
  return (
    <Dialog title={`Stop mirroring ${chatTitle}?`} confirmLabel="Remove route" isDestructive onConfirm={removeRoute}>
      <p>This route and its rules are removed. Its published posts stay.</p>
    </Dialog>
  );
}
