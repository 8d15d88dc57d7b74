export * from './account-publisher.ts';
export * from './publish-store.ts';
export * from './publisher-factory.ts';
export * from './publisher-registry.ts';
export * from './shared-login.ts';
export type { LinkCardSource } from './upload-cache.ts';
export { type BufferedChange, serializeChange } from './write-buffer.ts';
