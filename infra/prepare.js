// Usage: `prepare.js build [--types]` builds dist/; `prepare.js tests [--browser]` provides all that the tests require.
// This entry point is JavaScript so that a Node without TypeScript support reaches the version check.
import '../bin/check-node-version.js';

const { prepareTests, runBuild } = await import('./setup/setup.ts');
const [mode, ...flags] = process.argv.slice(2);

if (mode === 'build') await runBuild({ includeTypes: flags.includes('--types') });
else await prepareTests({ includeBrowser: flags.includes('--browser') });
