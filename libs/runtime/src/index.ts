export * from './actions.ts';
export * from './base-runtime.ts';
export type { Closable } from './closable.ts';
export * from './database.ts';
export * from './http-token.ts';
export type { RuntimeOptions } from './open-context.ts';
export * from './plugins.ts';
export * from './providers.ts';
export { openRuntime, type Runtime } from './runtime.ts';
