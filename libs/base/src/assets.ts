import { fileURLToPath } from 'node:url';

/** Returns the directory of an app's static files: `apps/APP/assets` in the source, `dist/assets/APP` in the bundle. */
export function getAssetsDirectory(app: string): string {
  const directory = import.meta.url.endsWith('.ts') ? `../../../apps/${app}/assets/` : `./assets/${app}/`;
  return fileURLToPath(new URL(directory, import.meta.url));
}
