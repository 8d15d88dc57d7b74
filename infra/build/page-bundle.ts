import { type BuildResult, build } from 'esbuild';
import { WORKSPACE_ROOT } from '../workspace.ts';

const CONSOLE_DIRECTORY = 'apps/console/src';
const DEMO_DIRECTORY = 'apps/sandbox/page';

/**
 * Bundles the console and the demo's page for the browser. Their imports of other projects are types only: a value
 * import fails here, because it reaches Node's built-in modules.
 */
export function bundlePages(): Promise<BuildResult<{ write: false; metafile: true }>> {
  return build({
    absWorkingDir: WORKSPACE_ROOT,
    entryPoints: [
      { in: `${CONSOLE_DIRECTORY}/main.tsx`, out: 'console/console' },
      { in: `${CONSOLE_DIRECTORY}/styles/console.css`, out: 'console/console' },
      { in: `${CONSOLE_DIRECTORY}/login.ts`, out: 'console/login' },
      { in: `${CONSOLE_DIRECTORY}/styles/login.css`, out: 'console/login' },
      { in: `${DEMO_DIRECTORY}/main.tsx`, out: 'sandbox/main' },
      { in: `${DEMO_DIRECTORY}/console-links.ts`, out: 'sandbox/console-links' },
    ],
    tsconfig: 'tsconfig.base.json',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    bundle: true,
    minify: true,
    format: 'esm',
    outdir: 'dist/assets',
    write: false,
    metafile: true,
  });
}
