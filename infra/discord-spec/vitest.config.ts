import { defineConfig } from 'vitest/config';
import workspace from '../../vitest.config.ts';

export default defineConfig({
  root: import.meta.dirname,
  resolve: workspace.resolve,
  test: { include: ['test/*.test.ts'], testTimeout: 60_000 },
});
