import { defineConfig } from 'vitest/config';
import testConfig from './vitest.config.ts';

/** The checks are too slow for `npm test`, or require a browser or data that a bare clone lacks. */
export default defineConfig({
  resolve: testConfig.resolve,
  test: { include: ['apps/e2e/checks/*.check.ts'], maxWorkers: '100%', testTimeout: 900_000, hookTimeout: 900_000 },
});
