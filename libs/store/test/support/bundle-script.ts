import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';

/** Bundles the script `entry` into one file that Node starts quickly. The file is deleted after the test. */
export async function bundleScript(entry: URL): Promise<string> {
  const directory = mkdtempSync(join(tmpdir(), 'tgmirror-script-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  symlinkSync(fileURLToPath(new URL('../../../../node_modules', import.meta.url)), join(directory, 'node_modules'));
  const outfile = join(directory, 'script.mjs');
  await build({
    entryPoints: [fileURLToPath(entry)],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['better-sqlite3', 'sharp'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return outfile;
}
