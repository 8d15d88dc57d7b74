import { MIB, UserError } from '@tgmirror/base';

export type Variables = Record<string, string | undefined>;

/** Reads the file of a `${file:PATH}` reference. */
export type SecretFileReader = (path: string) => { value: string } | { problem: string };

const REFERENCE = /\$(\$)?\{(?:([A-Za-z_]\w*)(?::-([^}]*))?|file:([^}]+))\}/g;

function replaceReferences(text: string, replacer: (reference: string, ...groups: string[]) => string): string {
  // No reference ends after the last brace, and searching there for a fallback's end would take quadratic time.
  const end = text.lastIndexOf('}') + 1;
  return text.slice(0, end).replace(REFERENCE, replacer) + text.slice(end);
}

/**
 * Substitutes `${NAME}` and `${NAME:-fallback}` from the first source with a value, and `${file:PATH}` from `readFile`;
 * `$${NAME}` stays as `${NAME}`. Substitution is not recursive. A result that is empty becomes null, like a key without
 * a value. `problems` describes each reference that has no value.
 */
export function substituteVariables(
  text: string,
  sources: Variables[],
  readFile: SecretFileReader,
): { value: string | null; problems: string[] } {
  const problems: string[] = [];
  let substitutedLength = 0;
  const readVariable = (name: string, fallback: string | undefined): ReturnType<SecretFileReader> => {
    const value = sources.find((source) => Object.hasOwn(source, name) && source[name])?.[name] ?? fallback;
    if (value !== undefined) return { value };
    return { problem: `${name} is not set; set it in the environment, or in .env beside this file` };
  };
  const value = replaceReferences(text, (reference, escaped, name, fallback, path) => {
    if (escaped) return reference.slice(1);
    const result = path ? readFile(path) : readVariable(name, fallback);
    if ('problem' in result) problems.push(result.problem);
    const found = 'value' in result ? result.value : '';
    substitutedLength += found.length;
    if (substitutedLength > MIB) throw new UserError('config', 'The variables of one value may total at most 1 MiB.');
    return found;
  });
  return { value: value === '' && text !== '' ? null : value, problems };
}

/** Returns the text that `substituteVariables` turns into `text`. */
export const escapeReferences = (text: string): string => replaceReferences(text, (reference) => `$${reference}`);

/** The name of each `${NAME}` in `text`, once for each occurrence. */
export const listVariableNames = (text: string): string[] => text.match(/(?<=\$\{)\w+(?=[:}])/g) ?? [];
