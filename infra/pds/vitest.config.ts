import { defineConfig } from 'vitest/config';
import workspace from '../../vitest.config.ts';

export default defineConfig({
  root: import.meta.dirname,
  resolve: workspace.resolve,
  test: { include: ['test/*.test.ts'], globalSetup: 'test/start-pds.ts', testTimeout: 60_000, hookTimeout: 60_000 },
});
