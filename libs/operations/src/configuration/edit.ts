import { UserError } from '@tgmirror/base';
import { ConfigDraft, type FileConfig, findReadOnlyReason, writeConfigTexts } from '@tgmirror/config';
import type { OperationContext } from '../context.ts';
import type { ReloadResult } from '../contracts/configuration.ts';
import { reloadConfiguration } from './reload.ts';

const MAX_ATTEMPTS = 50;

export interface ConfigEdit<Change, Checked> {
  /** Changes `draft`. It runs again, on a new draft, if another edit is written first. */
  change(draft: ConfigDraft): Change;
  /** Rejects if the edited configuration must not be written. It runs once. */
  check?(config: FileConfig, change: Change): Promise<Checked>;
  /** Whether `change` can leave the configuration file as it is, and write only .env. */
  mayOnlyChangeSecrets?: boolean;
}

/** Applies `edit` to the configuration's files, then reloads. An edit that fails changes no file. */
export async function editConfiguration<Change, Checked = undefined>(
  context: OperationContext,
  edit: ConfigEdit<Change, Checked>,
): Promise<{ change: Change; checked?: Checked; reload: ReloadResult }> {
  const source = context.liveConfig.getSource();
  const readOnlyReason = edit.mayOnlyChangeSecrets ? undefined : findReadOnlyReason(source.file);
  if (readOnlyReason) throw new UserError('conflict', readOnlyReason);
  let checked: Checked | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const draft = new ConfigDraft(source);
    const change = edit.change(draft);
    const { texts, config } = draft.render();
    if (attempt === 0) checked = await edit.check?.(config, change);
    // The database's write lock makes the comparison and the replacement atomic among tgmirror's processes.
    if (await context.store.write(() => writeConfigTexts(source, draft.original, texts))) {
      return { change, checked, reload: await reloadConfiguration(context) };
    }
  }
  throw new UserError('unavailable', `${source.file} keeps changing, so this change was not written. Retry it.`);
}
