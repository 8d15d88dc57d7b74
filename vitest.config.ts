import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { clearOverrideVariables, clearProxyVariables } from './infra/testing/environment.ts';
import { PROJECT_GLOB } from './infra/workspace.ts';
import baseConfig from './tsconfig.base.json' with { type: 'json' };

clearProxyVariables();
clearOverrideVariables();

const alias = Object.entries(baseConfig.compilerOptions.paths).map(([name, [file]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(String(file), import.meta.url)),
}));

const ALL_TESTS = [`${PROJECT_GLOB}/test/**/*.test.ts`, 'infra/test/*.test.ts'];

/** Tests that use no server and no database. */
const UNIT_TESTS = ['libs/{base,config,post,publication}/test/**/*.test.ts', 'infra/test/import-rules.test.ts'];

/** Tests that kill processes, expire leases and inject network faults. */
const FAULT_TESTS = ['apps/e2e/test/faults/**/*.test.ts'];

export default defineConfig({
  resolve: { alias },
  test: {
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: 'unit', include: UNIT_TESTS, isolate: false } },
      { extends: true, test: { name: 'integration', include: ALL_TESTS, exclude: [...UNIT_TESTS, ...FAULT_TESTS] } },
      { extends: true, test: { name: 'fault', include: FAULT_TESTS } },
    ],
  },
});
