export * from './accounts.ts';
export * from './chat-selector.ts';
export { baseUrl, botToken } from './fields.ts';
export * from './json-schema.ts';
export * from './load.ts';
export { parseConfig } from './parse.ts';
export * from './schema.ts';
export * from './style.ts';
export * from './x-account.ts';
