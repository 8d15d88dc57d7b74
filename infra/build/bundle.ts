import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, parse, relative } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { findFiles, readJson, resolvePath, WORKSPACE_ROOT } from '../workspace.ts';
import { LIBRARY_ENTRY_POINTS } from './inputs.ts';
import { bundlePages } from './page-bundle.ts';
import { omitPolyfillsPlugin, omitZodLocalesPlugin } from './plugins.ts';

/** A file's path relative to dist/, and its contents. */
export type OutputFile = [name: string, contents: string | Uint8Array];

interface PackageManifest {
  name: string;
  version: string;
  license?: string;
  dependencies?: Record<string, string>;
}

const ENTRY_POINTS = {
  ...LIBRARY_ENTRY_POINTS,
  cli: 'apps/cli/src/main.ts',
  'export-thread': 'libs/ingest/src/threads/export-thread.ts',
  'updates-thread': 'libs/ingest/src/threads/updates-thread.ts',
  'publisher-thread': 'libs/runtime/src/publisher-thread/publisher-thread.ts',
  'heic-decoder': 'libs/media/src/image/heic-decoder.ts',
};

export const ESBUILD_OPTIONS = {
  absWorkingDir: WORKSPACE_ROOT,
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  platform: 'node',
  target: 'node26',
  format: 'esm',
  splitting: true,
  chunkNames: '[name]-[hash]',
  external: Object.keys(readJson<PackageManifest>('package.json').dependencies ?? {}),
  // The bundled CommonJS packages use `require`, `__dirname` and `__filename`.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  define: {
    __dirname: 'import.meta.dirname',
    __filename: 'import.meta.filename',
    // BullMQ's encoder would search at start-up for a native add-on that the package does not ship.
    'process.env.MSGPACKR_NATIVE_ACCELERATION_DISABLED': '"true"',
  },
  alias: {
    // twitter-text requires the npm package of this name. Node's built-in module would print a deprecation warning.
    punycode: 'punycode/punycode.js',
    // The build for Node reads `process.env` for each token, which is slow, and is not tree-shakeable.
    yaml: './node_modules/yaml/browser/index.js',
  },
  plugins: [omitZodLocalesPlugin, omitPolyfillsPlugin],
} satisfies BuildOptions;

/** Returns the files of dist/ in write order: the entry points are last, because they import the other files. */
export async function createBundle(): Promise<OutputFile[]> {
  const [{ outputFiles, metafile }, pageBundle, configSchema] = await Promise.all([
    build({ ...ESBUILD_OPTIONS, entryPoints: ENTRY_POINTS, outdir: 'dist', write: false, metafile: true }),
    bundlePages(),
    generateConfigSchema(),
  ]);
  const modules = outputFiles.map(({ path, contents }): OutputFile => [basename(path), contents]);
  const isEntryPoint = ([name]: OutputFile): boolean => parse(name).name in ENTRY_POINTS;
  return [
    ...readAssets(),
    ...pageBundle.outputFiles.map(
      ({ path, contents }): OutputFile => [`assets/${basename(dirname(path))}/${basename(path)}`, contents],
    ),
    ['tgmirror.schema.json', configSchema],
    ['THIRD-PARTY-LICENSES.txt', collectLicenses(Object.keys({ ...metafile.inputs, ...pageBundle.metafile.inputs }))],
    ...modules.filter((file) => !isEntryPoint(file)),
    ...modules.filter(isEntryPoint),
  ];
}

/** tsx resolves the `@tgmirror/*` aliases, which Node does not. */
async function generateConfigSchema(): Promise<string> {
  const options = { parentURL: import.meta.url, tsconfig: resolvePath('tsconfig.json') };
  const schemaModule: typeof import('../../libs/config/src/json-schema.ts') = await tsImport(
    '../../libs/config/src/json-schema.ts',
    options,
  );
  const registryModule: typeof import('../../libs/runtime/src/providers.ts') = await tsImport(
    '../../libs/runtime/src/providers.ts',
    options,
  );
  return `${JSON.stringify(schemaModule.createConfigJsonSchema(registryModule.PROVIDERS), null, 2)}\n`;
}

/** Maps each `apps/APP/assets/FILE` to `assets/APP/FILE`. */
function readAssets(): OutputFile[] {
  return findFiles('apps/*/assets/**').map((file) => [
    relative(resolvePath('apps'), file).replace(/^([^/\\]+).assets./, 'assets/$1/'),
    readFileSync(file),
  ]);
}

/** The licences of the bundled packages require their notices to be distributed with the bundle. */
function collectLicenses(inputPaths: string[]): string {
  const directories = new Set(inputPaths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...directories].sort().map((directory) => {
    const { name, version, license } = readJson<PackageManifest>(directory, 'package.json');
    const files = readdirSync(resolvePath(directory)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const texts = files.map((file) => readFileSync(resolvePath(directory, file), 'utf8').trim());
    return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n');
  });
  return `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
