// Runs the benchmark from a bundle, which minimizes the CPU time that the fake servers take from the measured programs.
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { ESBUILD_OPTIONS } from './build/bundle.ts';
import { resolvePath } from './workspace.ts';

// The benchmark locates the workspace root from its own path, so this directory has the depth of apps/e2e/bench.
const outputDirectory = resolvePath('node_modules/.cache/bench');

await build({
  ...ESBUILD_OPTIONS,
  entryPoints: ['apps/e2e/bench/main.ts'],
  external: [...ESBUILD_OPTIONS.external, '@testcontainers/redis'],
  outdir: outputDirectory,
});
await import(pathToFileURL(`${outputDirectory}/main.js`).href);
