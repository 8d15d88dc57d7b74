import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { PROVIDERS } from '../src/providers.ts';

const REGISTRY_PATH = 'libs/runtime/src/provider-definitions.ts';

test("loading the registry loads no provider's implementation", async () => {
  const { metafile } = await build({
    absWorkingDir: fileURLToPath(new URL('../../..', import.meta.url)),
    entryPoints: [REGISTRY_PATH],
    tsconfig: 'tsconfig.base.json',
    platform: 'node',
    format: 'esm',
    packages: 'external',
    bundle: true,
    write: false,
    metafile: true,
  });
  const loadedPaths = new Set([REGISTRY_PATH]);
  for (const path of loadedPaths) {
    const staticImports = metafile.inputs[path].imports.filter(
      ({ kind, external }) => kind === 'import-statement' && !external,
    );
    for (const entry of staticImports) loadedPaths.add(entry.path);
  }

  for (const name of PROVIDERS.names) expect(loadedPaths).toContain(`libs/providers/${name}/src/definition.ts`);
  expect([...loadedPaths].filter((path) => /\/provider\.ts$|^libs\/(http|media|post)\//.test(path))).toEqual([]);
});
