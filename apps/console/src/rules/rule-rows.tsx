import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { Select, TextInput } from '../ui/fields.tsx';
import { formatKey } from '../ui/format.ts';
import { CheckboxGroup } from './checkbox-group.tsx';
import type { Condition, Replacement } from './draft.ts';

export function ReplacementRow({ rule, onChange }: { rule: Replacement; onChange(rule: Replacement): void }): VNode {
  return (
    <div class="pair">
      <TextInput label="Find" placeholder="Find" value={rule.find} onChange={(find) => onChange({ ...rule, find })} />
      <TextInput
        label="Replace with"
        placeholder="Replace with nothing"
        value={rule.with ?? ''}
        onChange={(text) => onChange({ ...rule, with: text })}
      />
    </div>
  );
}

type TestKey = keyof Condition;

const TESTS: { [Key in TestKey]-?: [label: string, initialValue: Condition[Key]] } = {
  text: ['Text contains', ''],
  url: ['A link contains', ''],
  sender: ['Sender is', ''],
  forwarded: ['Forwarded', true],
  kind: ['Kind is', []],
};

interface ConditionProps {
  condition: Condition;
  kinds: Choices['post_kinds'];
  onChange(condition: Condition): void;
}

/** One line for each test of `condition`, all of which a post must pass. */
export function ConditionRow(props: ConditionProps): VNode {
  const { condition, onChange } = props;
  const keys = Object.keys(condition) as TestKey[];
  const unusedKeys = (Object.keys(TESTS) as TestKey[]).filter((key) => !keys.includes(key));
  const [nextKey] = unusedKeys;

  /** An empty `newKey` removes the test. */
  function replaceTest(oldKey: TestKey, newKey: TestKey | ''): void {
    const entries = keys.flatMap((key) =>
      key !== oldKey ? [[key, condition[key]]] : newKey ? [[newKey, TESTS[newKey][1]]] : [],
    );
    onChange(Object.fromEntries(entries));
  }
  return (
    <div class="condition">
      {keys.map((key, index) => (
        <div key={index} class="pair">
          <Select
            label="Test"
            value={key}
            options={[
              ...[key, ...unusedKeys].map((option) => [option, (index > 0 ? 'and: ' : '') + TESTS[option][0]] as const),
              ...(index > 0 ? [['', 'Remove this test'] as const] : []),
            ]}
            onChange={(newKey) => replaceTest(key, newKey as TestKey | '')}
          />
          <TestValue {...props} testKey={key} />
        </div>
      ))}
      {nextKey && (
        <button type="button" class="link" onClick={() => onChange({ ...condition, [nextKey]: TESTS[nextKey][1] })}>
          and…
        </button>
      )}
    </div>
  );
}

function TestValue({ condition, kinds, testKey, onChange }: ConditionProps & { testKey: TestKey }): VNode {
  const [label] = TESTS[testKey];
  const setValue = (value: Condition[TestKey]): void => onChange({ ...condition, [testKey]: value });
  if (testKey === 'kind') {
    const options = kinds.map((kind) => [kind, formatKey(kind)] as const);
    return <CheckboxGroup options={options} selected={condition.kind ?? []} onChange={setValue} />;
  }
  if (testKey !== 'forwarded') return <TextInput label={label} value={condition[testKey] ?? ''} onChange={setValue} />;
  return (
    <Select
      label={label}
      value={String(condition.forwarded)}
      options={BOOLEAN_OPTIONS}
      onChange={(value) => setValue(value === 'true')}
    />
  );
}

export const BOOLEAN_OPTIONS: [string, string][] = [
  ['true', 'Yes'],
  ['false', 'No'],
];
