import type { Plugin } from 'esbuild';

function createReplacementPlugin(name: string, filter: RegExp, contents: string): Plugin {
  return { name, setup: (build) => build.onLoad({ filter }, () => ({ contents })) };
}

/**
 * Omits core-js, which twitter-text imports and Node does not need. core-js patches the built-in array and regular
 * expression prototypes, which makes V8 deoptimize every spread, loop and match in the process.
 */
export const omitPolyfillsPlugin = createReplacementPlugin('omit-polyfills', /node_modules.core-js.modules./, '');

/** Without this plugin, one `import { z }` would add zod's sixty locales to the chunk that every command loads. */
export const omitZodLocalesPlugin = createReplacementPlugin(
  'omit-zod-locales',
  /zod.v4.locales.index\.js$/,
  "export { default as en } from './en.js';",
);
