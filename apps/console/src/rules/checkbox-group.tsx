import type { VNode } from 'preact';

interface CheckboxGroupProps<Value extends string> {
  options: (readonly [value: Value, label: string])[];
  /** May include values that `options` lacks, which stay selected. */
  selected: Value[];
  onChange(selected: Value[]): void;
}

export function CheckboxGroup<Value extends string>({ options, selected, onChange }: CheckboxGroupProps<Value>): VNode {
  const toggleValue = (value: Value): void =>
    onChange(selected.includes(value) ? selected.filter((other) => other !== value) : [...selected, value]);
  return (
    <div class="checkboxes">
      {options.map(([value, label]) => (
        <label key={value}>
          <input type="checkbox" checked={selected.includes(value)} onChange={() => toggleValue(value)} />
          {label}
        </label>
      ))}
    </div>
  );
}
