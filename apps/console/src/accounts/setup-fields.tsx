import type { OperationResult } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { CheckboxOption, Field, readText } from '../ui/fields.tsx';

export type ProviderSetup = OperationResult<'accounts.providers'>[number];
type SetupField = ProviderSetup['fields'][number];

/** Avoids a collision between a provider's key and the form's other fields. */
const getInputName = ({ key }: SetupField): string => `settings.${key}`;

/** The inputs for `fields`, with the advanced ones collapsed. */
export function SetupFields({ fields }: { fields: SetupField[] }): VNode {
  const { common = [], advanced = [] } = Object.groupBy(fields, (field) => (field.advanced ? 'advanced' : 'common'));
  const renderInput = (field: SetupField): VNode => <SetupInput key={field.key} field={field} />;
  return (
    <>
      {common.map(renderInput)}
      {advanced.length > 0 && (
        <details open={common.length === 0}>
          <summary>More settings</summary>
          <div class="stack">{advanced.map(renderInput)}</div>
        </details>
      )}
    </>
  );
}

function SetupInput({ field }: { field: SetupField }): VNode {
  const { label, description, type, secret, required } = field;
  const name = getInputName(field);
  if (type === 'boolean')
    return (
      <CheckboxOption name={name} title={label} description={description ?? ''} isDefault={field.default === true} />
    );
  const attributes = { name, required, placeholder: String(field.default ?? ''), spellcheck: false };
  return (
    <Field label={label} hint={description}>
      {secret ? (
        <input {...attributes} type="password" autocomplete="new-password" />
      ) : type === 'number' ? (
        <input {...attributes} type="number" step="any" />
      ) : (
        <input {...attributes} type="text" autocomplete="off" autocapitalize="off" />
      )}
    </Field>
  );
}

/** Omits the values that are empty or the default. */
export function readSettings(values: FormData, fields: SetupField[]): Record<string, string | number | boolean> {
  const entries = fields.flatMap((field) => {
    const text = readText(values, getInputName(field));
    const value = field.type === 'boolean' ? text !== '' : field.type === 'number' && text ? Number(text) : text;
    return value === '' || value === (field.default ?? false) ? [] : [[field.key, value] as const];
  });
  return Object.fromEntries(entries);
}

export const readSecrets = (values: FormData, fields: SetupField[]): Record<string, string> =>
  Object.fromEntries(fields.map((field) => [field.key, readText(values, getInputName(field))]));
