import type { Choices } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { Field } from '../ui/fields.tsx';
import { AccountPicker } from './account-picker.tsx';
import type { Condition, Draft, Replacement } from './draft.ts';
import { RowList } from './row-list.tsx';
import { ConditionRow, ReplacementRow } from './rule-rows.tsx';
import { StyleFields, WordsInput } from './style-fields.tsx';

const FILTERS = [
  { key: 'exclude', noun: 'exclusion', title: 'Skip posts', hint: 'A post that matches any of these is not mirrored.' },
  { key: 'include', noun: 'inclusion', title: 'Only posts', hint: 'If you add any, a post must match one of them.' },
] as const;

interface RouteFormProps {
  draft: Draft;
  choices: Choices;
  onChange(changes: Draft): void;
}

export function RouteForm({ draft, choices, onChange }: RouteFormProps): VNode {
  return (
    <>
      <fieldset>
        <legend>Replacements</legend>
        <p class="muted">
          Remove a signature, or change any text. Find takes the exact text, or a <code>/pattern/</code>.
        </p>
        <RowList<Replacement>
          noun="replacement"
          rows={draft.replace}
          blankRow={{ find: '', with: '' }}
          renderRow={(rule, setRule) => <ReplacementRow rule={rule} onChange={setRule} />}
          onChange={(replace) => onChange({ replace })}
        />
      </fieldset>
      {FILTERS.map(({ key, noun, title, hint }) => (
        <fieldset key={key}>
          <legend>{title}</legend>
          <p class="muted">{hint}</p>
          <RowList<Condition>
            noun={noun}
            rows={draft[key]}
            blankRow={{ text: '' }}
            renderRow={(condition, setCondition) => (
              <ConditionRow condition={condition} kinds={choices.post_kinds} onChange={setCondition} />
            )}
            onChange={(rows) => onChange({ [key]: rows })}
          />
          <Field label={`${title} with a hashtag`}>
            <WordsInput
              words={draft.hashtags?.[key]}
              onChange={(tags) => onChange({ hashtags: { ...draft.hashtags, [key]: tags } })}
            />
          </Field>
        </fieldset>
      ))}
      <fieldset>
        <legend>Style</legend>
        <StyleFields fields={choices.style_fields} draft={draft} onChange={onChange} />
      </fieldset>
      <fieldset>
        <legend>Mirror to</legend>
        <AccountPicker accounts={choices.accounts} selected={draft.to ?? []} onChange={(to) => onChange({ to })} />
      </fieldset>
    </>
  );
}
