import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { getErrorCode, getErrorMessage, lazy, readSmallTextFile } from '@tgmirror/base';
import { parse as parseDotenv } from 'dotenv';
import { createConfigError } from './config-issue.ts';
import { type ConfigTexts, getFileVersion } from './config-source.ts';
import { computeFingerprint } from './fingerprint.ts';
import { applyEnvironmentOverrides } from './overrides.ts';
import { checkConfig, type ParseOptions, parseConfig } from './parse.ts';
import type { Config, FileConfig } from './schema.ts';
import { listVariableNames, type SecretFileReader, type Variables } from './variables.ts';
import { YamlFile } from './yaml-file.ts';

export const CONFIG_FILE = 'tgmirror.yaml';

/** The time that dotenv needs is quadratic in the length of some inputs. */
const MAX_DOTENV_BYTES = 64 * 1024;
const MAX_SECRET_FILE_BYTES = 64 * 1024;
const UNQUOTED_HASH = /^\s*(?:export\s+)?(\w+)\s*=(?:\s*[^\s'"`#]+)?#/;

const READ_ERROR_MESSAGES: Record<string, string> = {
  ENOENT: 'there is no such file; check the path, or create one with `tgmirror init`',
  EISDIR: 'this is a directory; pass the path of a file',
  EACCES: 'this user may not read it; check its owner and permissions',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'this is not UTF-8 text; save it again with the encoding UTF-8',
};

export interface LoadOptions extends Pick<ParseOptions, 'providers' | 'loadedPlugins'> {
  file?: string;
  cwd: string;
  env: Variables;
}

export interface LoadedConfig {
  config: Config;
  /** The absolute path of the file that was read. If undefined, `config` has the defaults. */
  file?: string;
}

/** Reads the named file, else tgmirror.yaml in `cwd` if it is there. `env` takes precedence over `.env`. */
export function loadConfig(options: LoadOptions): LoadedConfig {
  const file = resolve(options.cwd, options.file ?? CONFIG_FILE);
  const baseDir = dirname(file);
  const parseOptions = { ...options, baseDir };
  if (options.file === undefined && !existsSync(file)) {
    return { config: parseConfig(applyEnvironmentOverrides({}, options.env), parseOptions) };
  }
  return { config: loadFile(file, options, {}), file };
}

/** What the loads of one file by one process share. */
interface LoadHistory {
  /** The environment, without what it repeated of .env at the first load. */
  env?: Variables;
  last?: { text: string; envText: string; config: FileConfig };
}

function loadFile(file: string, options: LoadOptions, history: LoadHistory, texts?: ConfigTexts): FileConfig {
  const baseDir = dirname(file);
  const envFile = join(baseDir, '.env');
  const fileVersions = new Map([file, envFile].map((path) => [path, getFileVersion(path)]));
  const text = normalizeText(texts?.config ?? readText(file));
  const envText = normalizeText(texts?.env ?? readEnvText(envFile));
  const { last } = history;
  if (last?.text === text && last.envText === envText) {
    const { source } = last.config;
    const secretFiles = [...source.fileVersions].filter(([path]) => !fileVersions.has(path));
    if (secretFiles.every(([path, version]) => getFileVersion(path) === version)) {
      return { ...last.config, source: { ...source, fileVersions: new Map([...fileVersions, ...secretFiles]) } };
    }
  }
  const yaml = new YamlFile(text, file);
  const syntaxIssues = yaml.findSyntaxIssues();
  if (syntaxIssues.length > 0) throw createConfigError(file, syntaxIssues);

  const dotenv = parseEnvText(envFile, envText, text);
  // A service manager may have copied .env into the environment, where the copies would hide every later change.
  history.env ??= Object.fromEntries(Object.entries(options.env).filter(([name, value]) => dotenv[name] !== value));
  const { env } = history;
  const readSecretFile = createSecretFileReader(baseDir, fileVersions);
  const { value, issues: unsetReferences } = yaml.read([env, dotenv], readSecretFile);
  const result = checkConfig(applyEnvironmentOverrides(value, options.env), {
    ...options,
    baseDir,
    unsetReferences,
  });
  if (Array.isArray(result)) {
    throw createConfigError(
      file,
      result.map((issue) => ({ ...issue, line: yaml.findLine(issue.path) })),
    );
  }
  const botToken = result.telegram.token;
  const getWritten = lazy(() => yaml.readWritten());
  const source: FileConfig['source'] = {
    file,
    envFile,
    fileVersions,
    getWritten,
    findSection: (key) => yaml.findSection(key),
    getFingerprint: lazy(() => computeFingerprint(getWritten(), yaml.read([dotenv], readSecretFile).value, botToken)),
    isOverridden: (name) => Boolean(env[name]),
    load: (nextTexts) => loadFile(file, options, history, nextTexts),
  };
  history.last = { text, envText, config: { ...result, source } };
  return { ...history.last.config };
}

/** Reads each file once, and adds it to `fileVersions`. */
function createSecretFileReader(baseDir: string, fileVersions: Map<string, string>): SecretFileReader {
  const results = new Map<string, ReturnType<SecretFileReader>>();
  return (reference) =>
    results.getOrInsertComputed(resolve(baseDir, reference), (path) => {
      fileVersions.set(path, getFileVersion(path));
      try {
        // Opening a named pipe would block until it has a writer.
        if (!statSync(path).isFile()) return { problem: `${path} is not a regular file` };
        const value = readSmallTextFile(path, MAX_SECRET_FILE_BYTES).replace(/\r?\n$/, '');
        return value ? { value } : { problem: `${path} is empty` };
      } catch (error) {
        return {
          problem: `${path} cannot be read (${getErrorCode(error) === 'ENOENT' ? 'no such file' : describeReadError(error)})`,
        };
      }
    });
}

function readEnvText(file: string): string {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file, MAX_DOTENV_BYTES) : '';
}

function parseEnvText(file: string, text: string, configText: string): Variables {
  if (Buffer.byteLength(text) > MAX_DOTENV_BYTES) {
    throw createConfigError(file, [{ path: [], text: `the file would be larger than ${MAX_DOTENV_BYTES / 1024} KiB` }]);
  }
  const usedNames = new Set(listVariableNames(configText));
  // Some readers of .env files end a value such as ab#cd at the #, and some do not.
  const ambiguous = text.split('\n').flatMap((line, index) => {
    const name = UNQUOTED_HASH.exec(line)?.[1];
    const isUsed = name !== undefined && usedNames.has(name);
    return isUsed ? [{ path: [name], line: index + 1, text: 'the value contains a #; put it in single quotes' }] : [];
  });
  if (ambiguous.length > 0) throw createConfigError(file, ambiguous);
  return parseDotenv(text);
}

/** Removes a byte order mark, and makes every line break `\n`. */
export const normalizeText = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

const describeReadError = (error: unknown): string =>
  READ_ERROR_MESSAGES[getErrorCode(error) ?? ''] ?? getErrorMessage(error);

/** Throws a `config` error that names `file`. */
export function readText(...parameters: Parameters<typeof readSmallTextFile>): string {
  const [file] = parameters;
  try {
    return readSmallTextFile(...parameters);
  } catch (error) {
    throw createConfigError(file, [{ path: [], text: describeReadError(error) }]);
  }
}
