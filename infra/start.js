// Installs and builds the checkout if necessary, then runs the command in this process, which receives its signals.
// This entry point is JavaScript so that a Node without TypeScript support reaches the version check.
import '../bin/check-node-version.js';

const { ensureBuilt } = await import('./setup/setup.ts');
await ensureBuilt();
await import('../bin/tgmirror.js');
