import type { OperationInput, OperationResult } from '@tgmirror/operations';

export type RouteEntry = OperationResult<'routes.list'>['routes'][number];

type Rules = Required<NonNullable<OperationInput<'preview'>['rules']>>;
export type Replacement = Rules['replace'][number];
export type Condition = Rules['exclude'][number];

/** A route's keys as the form holds them, including rows that are still blank. */
export interface Draft extends Partial<Rules>, Record<string, unknown> {
  to?: string[];
  hashtags?: { include?: string[]; exclude?: string[] };
}

export const toDraft = ({ keys, to }: RouteEntry): Draft => ({ ...keys, to });

export const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Removes empty strings, lists and objects at any depth. Returns undefined if nothing is left. */
function omitBlanks(value: unknown): unknown {
  if (typeof value !== 'object') return value === '' ? undefined : value;
  const entries = Object.entries(value ?? {})
    .map(([key, child]) => [key, omitBlanks(child)] as const)
    .filter(([, child]) => child !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

function normalizeValue(draft: Draft, key: string): unknown {
  if (key === 'to') return draft.to;
  // An empty `with` is meaningful, and an empty `find` is a row that is not filled in yet.
  const replacements = draft.replace?.filter(({ find }) => find !== '');
  if (key === 'replace') return replacements?.length ? replacements : undefined;
  return omitBlanks(draft[key]);
}

/** The `keys` of `routes.update` that turn `saved` into `draft`. */
export function listChanges(saved: Draft, draft: Draft): Record<string, unknown> {
  const entries = Object.keys(draft).flatMap((key) => {
    const value = normalizeValue(draft, key);
    return isSameJson(value, normalizeValue(saved, key)) ? [] : [[key, value ?? null] as const];
  });
  return Object.fromEntries(entries);
}
