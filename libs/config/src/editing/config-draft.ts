import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage, UserError } from '@tgmirror/base';
import { coerceValue } from '../coerce.ts';
import { type ConfigIssue, createConfigError, isMapping } from '../config-issue.ts';
import type { ConfigTexts } from '../config-source.ts';
import { normalizeText } from '../load.ts';
import { type FileConfig, getConfigSchema } from '../schema.ts';
import { escapeReferences, listVariableNames } from '../variables.ts';
import { YamlFile } from '../yaml-file.ts';
import { readConfigTexts } from './config-files.ts';
import { EnvFile } from './env-file.ts';
import { YamlEditor } from './yaml-editor.ts';

export type WrittenKeys = Record<string, unknown>;

/** The accounts and routes as written: no reference is substituted, and no default is added. */
export interface WrittenConfig {
  accounts: Record<string, WrittenKeys>;
  routes: WrittenKeys[];
}

const SECTION_KEYS = ['accounts', 'routes'] as const;

interface Rendering {
  texts: ConfigTexts;
  config: FileConfig;
  written: WrittenConfig;
}

/** An edit of the configuration file and its .env, in memory. Change `written` and `env`, then call `render`. */
export class ConfigDraft {
  readonly original: ConfigTexts;
  /** The configuration that `original` yields. */
  readonly config: FileConfig;
  readonly written: WrittenConfig;
  readonly env: EnvFile;
  readonly #source: FileConfig['source'];
  readonly #originalWritten: WrittenConfig;
  readonly #renderings = new Map<string, Rendering>();

  /** Throws a `config` error if the files are invalid. */
  constructor(source: FileConfig['source']) {
    this.#source = source;
    this.original = readConfigTexts(source);
    this.config = source.load(this.original);
    this.#originalWritten = this.#coerce(this.config.source.getWritten(), []);
    // Unlike `structuredClone`, this gives each use of an anchor its own copy.
    this.written = JSON.parse(JSON.stringify(this.#originalWritten));
    this.env = new EnvFile(normalizeText(this.original.env), listVariableNames(this.original.config));
  }

  /** The variable in .env that is all of `value`, unless the environment overrides it or another key uses it too. */
  findExclusiveVariable(value: unknown): string | undefined {
    const name = typeof value === 'string' ? /^\$\{(\w+)\}$/.exec(value)?.[1] : undefined;
    if (!name || this.#source.isOverridden(name)) return undefined;
    const root = this.config.source.getWritten();
    return listVariableNames(JSON.stringify(root)).filter((other) => other === name).length === 1 ? name : undefined;
  }

  /** Returns the edited texts and their configuration. Throws an `invalid` error if that is not valid. */
  render(): Rendering {
    return this.#renderings.getOrInsertComputed(JSON.stringify([this.written, this.env.text]), () => this.#render());
  }

  #render(): Rendering {
    const issues: ConfigIssue[] = [];
    const expected = this.#coerce(this.written, issues);
    if (issues.length > 0) throw new UserError('invalid', createConfigError('The change', issues).message);
    const texts = {
      config: restoreEncoding(this.#editText(expected), this.original.config),
      env: restoreEncoding(this.env.text, this.original.env),
    };
    const { config, error } = this.#tryLoad(texts);
    const written = config ? this.#coerce(config.source.getWritten(), []) : this.#parseWritten(texts.config);
    if (!written || !SECTION_KEYS.every((key) => isEquivalent(written[key], expected[key]))) {
      const advice = 'Edit the file manually, then run `tgmirror reload`.';
      throw new UserError('conflict', `The change affects a YAML anchor or alias in ${this.#source.file}. ${advice}`);
    }
    if (config) return { texts, config, written };
    const fileNamePrefix = new RegExp(`^${RegExp.escape(this.#source.file)}\\S* `, 'gm');
    throw new UserError('invalid', getErrorMessage(error).replace(fileNamePrefix, ''));
  }

  /** A change of one section parses only that section: the accounts are most of a large file. */
  #editText(expected: WrittenConfig): string {
    const text = normalizeText(this.original.config);
    const changedKeys = SECTION_KEYS.filter((key) => !isDeepStrictEqual(this.#originalWritten[key], expected[key]));
    const [firstKey] = changedKeys;
    if (!firstKey) return text;
    const section = changedKeys.length === 1 ? this.config.source.findSection(firstKey) : undefined;
    const { start, end } = section ?? { start: 0, end: text.length };
    const editor = new YamlEditor(text.slice(start, end));
    for (const key of changedKeys) editor.update([key], this.#originalWritten[key], expected[key]);
    return text.slice(0, start) + editor.text + text.slice(end);
  }

  #tryLoad(texts: ConfigTexts): { config?: FileConfig; error?: unknown } {
    try {
      return { config: this.#source.load(texts) };
    } catch (error) {
      return { error };
    }
  }

  /** Undefined if an alias in `text` has no anchor. */
  #parseWritten(text: string): WrittenConfig | undefined {
    const yaml = new YamlFile(normalizeText(text), this.#source.file);
    return yaml.findSyntaxIssues().length > 0 ? undefined : this.#coerce(yaml.readWritten(), []);
  }

  #coerce(root: unknown, issues: ConfigIssue[]): WrittenConfig {
    const coerced = coerceValue(getConfigSchema(this.config.providers), root ?? {}, [], issues);
    const { accounts = {}, routes = [] } = JSON.parse(JSON.stringify(coerced));
    return { accounts, routes };
  }
}

/**
 * Returns `value` as it must be written for each of its strings to be read as literal text. A string that `current`
 * has in the same key stays as written, so that a form can send back the references that it was given.
 */
export function toLiteralValue(value: unknown, current?: unknown): unknown {
  const writtenStrings = new Set<unknown>();
  const mapStrings = (item: unknown, transform: (text: string) => unknown): unknown => {
    if (typeof item === 'string') return transform(item);
    if (Array.isArray(item)) return item.map((child) => mapStrings(child, transform));
    if (!isMapping(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, mapStrings(child, transform)]));
  };
  mapStrings(current, (text) => writtenStrings.add(text));
  return mapStrings(value, (text) => (writtenStrings.has(text) ? text : escapeReferences(text)));
}

/** Makes each scalar a string, as it is when the file is read. */
const toComparable = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value), (_, item) => (item === null || typeof item === 'object' ? item : String(item)));

const isEquivalent = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(a, b) || isDeepStrictEqual(toComparable(a), toComparable(b));

/** Gives `text` the byte order mark and the line breaks of `original`. */
function restoreEncoding(text: string, original: string): string {
  if (text === normalizeText(original)) return original;
  return (
    (original.startsWith('\uFEFF') ? '\uFEFF' : '') + text.replaceAll('\n', /\r\n?|\n/.exec(original)?.[0] ?? '\n')
  );
}
