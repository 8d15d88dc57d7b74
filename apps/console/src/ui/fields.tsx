import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Message } from './text.tsx';

export const readText = (fields: FormData, name: string): string => String(fields.get(name) ?? '').trim();

interface ChoiceProps {
  title: string;
  description?: string;
  isDefault?: boolean;
}

function ChoiceLabel({ title, description, children }: ChoiceProps & { children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: `children` is the control
    <label class="choice">
      {children}
      <span>
        {title}
        {description && <small>{description}</small>}
      </span>
    </label>
  );
}

/** A radio button in the form's group `choice`. */
export function RadioOption({ value, ...props }: ChoiceProps & { value: string }): VNode {
  return (
    <ChoiceLabel {...props}>
      <input type="radio" name="choice" value={value} defaultChecked={props.isDefault} required />
    </ChoiceLabel>
  );
}

export function CheckboxOption({ name, ...props }: ChoiceProps & { name: string }): VNode {
  return (
    <ChoiceLabel {...props}>
      <input type="checkbox" name={name} defaultChecked={props.isDefault} />
    </ChoiceLabel>
  );
}

/** Labels the control in `children`. */
export function Field(props: { label: string; hint?: string | null; children: ComponentChildren }): VNode {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: `children` is the control */}
      <label>
        <span>{props.label}</span>
        {props.children}
      </label>
      {props.hint && (
        <small class="muted">
          <Message text={props.hint} />
        </small>
      )}
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: (readonly [value: string, label: string])[];
  onChange(value: string): void;
}

/** A `value` that `options` lacks is added to them, so that the control never shows another. */
export function Select({ label, value, options, onChange }: SelectProps): VNode {
  const all = options.some(([candidate]) => candidate === value) ? options : [...options, [value, value] as const];
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      {all.map(([optionValue, optionLabel]) => (
        <option key={optionValue} value={optionValue}>
          {optionLabel}
        </option>
      ))}
    </select>
  );
}

interface TextInputProps {
  label: string;
  value: string;
  placeholder?: string;
  onChange(value: string): void;
}

/** A one-row textarea, because an input would drop the line breaks of `value`. */
export function TextInput({ label, value, placeholder, onChange }: TextInputProps): VNode {
  return (
    <textarea
      rows={1}
      dir="auto"
      spellcheck={false}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/** The screen's search input, which the key `/` focuses. */
export function SearchBox({ label, value, placeholder, onChange }: TextInputProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function handleKeyDown(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, select, dialog')) return;
      event.preventDefault();
      input.current?.focus();
    }
    document.addEventListener('keydown', handleKeyDown);
    return () => document.removeEventListener('keydown', handleKeyDown);
  }, []);
  return (
    <search>
      <input
        ref={input}
        type="search"
        maxLength={500}
        autocomplete="off"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={placeholder}
        value={value}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </search>
  );
}
