import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readSmallTextFile, UserError } from '@tgmirror/base';
import { parse } from 'dotenv';

/** The text of a .env file. An edit leaves every other line as it is. */
export class EnvFile {
  #text: string;
  readonly #reservedNames: readonly string[];

  /** `addSecret` defines none of `reservedNames`. */
  constructor(text: string, reservedNames: readonly string[] = []) {
    this.#text = text;
    this.#reservedNames = reservedNames;
  }

  /** A missing file is empty. */
  static read(path: string): EnvFile {
    return new EnvFile(existsSync(path) ? readSmallTextFile(path) : '');
  }

  get text(): string {
    return this.#text;
  }

  /**
   * Adds `secret` and returns its `${NAME}` reference. If `preferredName` has a different value in the file, or in the
   * environment (which overrides the file), the name gets a numeric suffix.
   */
  addSecret(preferredName: string, secret: string): string {
    const variables = parse(this.#text);
    for (let suffix = 1; ; suffix++) {
      const name = suffix === 1 ? preferredName : `${preferredName}_${suffix}`;
      if ((variables[name] ?? secret) !== secret || (process.env[name] || secret) !== secret) continue;
      if (this.#reservedNames.includes(name)) continue;
      if (variables[name] === undefined) this.#append(name, secret);
      return `\${${name}}`;
    }
  }

  /** Gives the variable `name` the value `secret`, on the line that it has. An undefined `secret` removes it. */
  setSecret(name: string, secret: string | undefined): void {
    const assignment = new RegExp(
      `^([ \\t]*(?:export[ \\t]+)?)${name}(?:[ \\t]*=|:[ \\t])[ \\t]*(?:'[^']*'|"[^"]*"|\`[^\`]*\`|(?:[ \\t]*[^#\\s])*)(.*\\n?)`,
      'gm',
    );
    const edited = this.#text.replace(assignment, (_, prefix, rest) =>
      secret === undefined ? '' : `${prefix}${formatAssignment(name, secret)}${rest}`,
    );
    const parseOthers = (text: string): object => ({ ...parse(text), [name]: undefined });
    if (!isDeepStrictEqual(parseOthers(edited), parseOthers(this.#text))) {
      throw new UserError(
        'conflict',
        `Changing ${name} in .env would change another variable. Check the quotes there.`,
      );
    }
    this.#text = edited;
    if (secret !== undefined && parse(this.#text)[name] !== secret) this.#append(name, secret);
  }

  #append(name: string, secret: string): void {
    this.#text += `${/[^\n]$/.test(this.#text) ? '\n' : ''}${formatAssignment(name, secret)}\n`;
  }
}

/** The variable for the secret `key` of `account`, such as `SKY_APP_PASSWORD`. */
export const getSecretVariableName = (account: string, key: string): string =>
  `${account}_${key}`.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

function formatAssignment(name: string, secret: string): string {
  const quotes = /^[\w:.-]+$/.test(secret) ? [''] : ["'", '"', '`'];
  const line = quotes.map((quote) => `${name}=${quote}${secret}${quote}`).find((text) => parse(text)[name] === secret);
  if (line && !/[\r\n]/.test(line)) return line;
  throw new UserError('config', `The value of ${name} cannot be quoted in a .env file. Create a new credential.`);
}
