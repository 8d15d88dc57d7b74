import { isAbsolute } from 'node:path';
import { build } from 'rolldown';
import { dts } from 'rolldown-plugin-dts';
import { resolvePath, WORKSPACE_ROOT } from '../workspace.ts';
import type { OutputFile } from './bundle.ts';
import { LIBRARY_ENTRY_POINTS } from './inputs.ts';

/** The imports that the public types depend on. Any other package is external, and removed by tree shaking. */
const INLINED_IMPORT_PATTERN = /^(\.|@tgmirror\/|@grammyjs\/types|zod)/;
/** Unused by the public types. The locales use `export =`, which cannot be bundled. */
const ZOD_LOCALES_IMPORT = '../locales/index.cjs';

/**
 * Bundles the declarations that the package's exports reference into dist/types. Users do not install the bundled
 * packages, so the types that come from those are inlined.
 */
export async function generateDeclarations(): Promise<OutputFile[]> {
  const { output } = await build({
    cwd: WORKSPACE_ROOT,
    input: Object.fromEntries(Object.entries(LIBRARY_ENTRY_POINTS).map(([name, path]) => [name, resolvePath(path)])),
    external: (id) => id === ZOD_LOCALES_IMPORT || (!isAbsolute(id) && !INLINED_IMPORT_PATTERN.test(id)),
    treeshake: { moduleSideEffects: false },
    checks: { bundlerTimings: false },
    plugins: [dts({ cwd: WORKSPACE_ROOT, tsconfig: resolvePath('tsconfig.json'), dtsOnly: true })],
    write: false,
  });
  return output.flatMap((file): OutputFile[] => (file.type === 'chunk' ? [[`types/${file.fileName}`, file.code]] : []));
}
