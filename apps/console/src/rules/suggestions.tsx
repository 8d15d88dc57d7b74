import type { RuleSuggestion } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { callOperation } from '../shell/operations.ts';
import { usePolling } from '../shell/polling.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { formatCount, formatDollars } from '../ui/format.ts';
import { type Draft, isSameJson, type RouteEntry } from './draft.ts';

interface SuggestionsProps {
  route: RouteEntry;
  /** Selects among several routes of the chat. */
  account: string | undefined;
  draft: Draft;
  onChange(changes: Draft): void;
}

/** The suggested rules that `draft` lacks. A chat without stored posts has none, which the API reports as an error. */
export function Suggestions({ route, account, draft, onChange }: SuggestionsProps): VNode | null {
  const { data } = usePolling(() => callOperation('rules.suggest', { chat: route.from, account }), route.version);
  const listRules = (key: RuleSuggestion['key']): unknown[] => draft[key] ?? [];
  const suggestions = data?.suggestions.filter(({ key, rule }) => !listRules(key).some((own) => isSameJson(own, rule)));
  if (!data || !suggestions?.length) return null;
  return (
    <fieldset class="suggestions">
      <legend>Suggested rules</legend>
      {suggestions.map(({ key, rule, matches, examples, saving_usd }) => (
        <div key={JSON.stringify(rule)} class="explanation" data-tone="info">
          <div>
            <strong>{key === 'replace' ? 'Remove this signature' : 'Skip adverts like this'}</strong>
            <blockquote dir="auto">{examples[0]?.text}</blockquote>
            <span class="muted">
              In {matches.toLocaleString()} of {formatCount(data.posts, 'post')}
              {saving_usd ? `, where it would have saved ${formatDollars(saving_usd)}` : ''}
            </span>
          </div>
          <ActionButton label="Apply" action={() => onChange({ [key]: [...listRules(key), rule] })} />
        </div>
      ))}
    </fieldset>
  );
}
