import type { StyleField } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Field, Select, TextInput } from '../ui/fields.tsx';
import { formatKey } from '../ui/format.ts';
import { CheckboxGroup } from './checkbox-group.tsx';
import { type Draft, isSameJson } from './draft.ts';
import { BOOLEAN_OPTIONS } from './rule-rows.tsx';

const COMMON_KEYS = ['footer', 'language', 'long_posts', 'hidden_links', 'edits'];

interface StyleFieldsProps {
  fields: StyleField[];
  draft: Draft;
  onChange(changes: Draft): void;
}

/** An empty input leaves the key to the account's style, or to its default. */
export function StyleFields({ fields, draft, onChange }: StyleFieldsProps): VNode {
  function renderField(field: StyleField): VNode {
    const { key, property } = field;
    const parent = draft[key] as Record<string, unknown> | undefined;
    return (
      <StyleInput
        key={`${key}.${property}`}
        field={field}
        value={property ? parent?.[property] : draft[key]}
        onChange={(value) => onChange({ [key]: property ? { ...parent, [property]: value } : value })}
      />
    );
  }
  return (
    <>
      <div class="field-grid">
        {COMMON_KEYS.flatMap((key) => fields.filter((field) => field.key === key)).map(renderField)}
      </div>
      <details>
        <summary>More style options</summary>
        <div class="field-grid">{fields.filter(({ key }) => !COMMON_KEYS.includes(key)).map(renderField)}</div>
      </details>
    </>
  );
}

function StyleInput(props: { field: StyleField; value: unknown; onChange(value: unknown): void }): VNode {
  const { field, value, onChange } = props;
  const { type, description } = field;
  const label = field.property
    ? `${formatKey(field.key)}: ${field.property.replaceAll('_', ' ')}`
    : formatKey(field.key);
  const text = String(value ?? '');
  const list = Array.isArray(value) ? value : [];
  const options =
    type === 'boolean' ? BOOLEAN_OPTIONS : field.options?.map((option) => [option, formatKey(option)] as const);
  if (options && type === 'list') {
    return (
      <fieldset class="field">
        <legend>{label}</legend>
        <CheckboxGroup options={options} selected={list} onChange={onChange} />
        <small class="muted">{description}</small>
      </fieldset>
    );
  }
  const selectOption = (option: string): void => onChange(type === 'boolean' && option ? option === 'true' : option);
  return (
    <Field label={label} hint={description}>
      {options ? (
        <Select label={label} value={text} options={[['', 'Default'], ...options]} onChange={selectOption} />
      ) : type === 'list' ? (
        <WordsInput words={list} onChange={onChange} />
      ) : type === 'number' ? (
        <ParsedInput value={value ?? ''} format={String} parse={parseNumber} onChange={onChange} />
      ) : (
        <TextInput label={label} value={text} onChange={onChange} />
      )}
    </Field>
  );
}

/** Keeps a text that is not a number, for the server to reject with its usual message. */
const parseNumber = (text: string): unknown =>
  text.trim() && Number.isFinite(Number(text)) ? Number(text) : text.trim();

interface ParsedInputProps<T> {
  value: T;
  format(value: T): string;
  parse(text: string): T;
  onChange(value: T): void;
}

/** Shows the typed text for as long as it parses to `value`, so that a trailing separator is not erased. */
function ParsedInput<T>({ value, format, parse, onChange }: ParsedInputProps<T>): VNode {
  const [typedText, setTypedText] = useState('');
  return (
    <input
      autocomplete="off"
      value={isSameJson(parse(typedText), value) ? typedText : format(value)}
      onInput={({ currentTarget: { value: text } }) => {
        setTypedText(text);
        onChange(parse(text));
      }}
    />
  );
}

/** A list of words, separated by spaces or commas. */
export function WordsInput({ words = [], onChange }: { words?: string[]; onChange(words: string[]): void }): VNode {
  const parseWords = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];
  return <ParsedInput value={words} format={(list) => list.join(', ')} parse={parseWords} onChange={onChange} />;
}
