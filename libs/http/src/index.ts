export * from './client.ts';
export * from './messages.ts';
export type { ProxySettings } from './proxy-selection.ts';
export * from './transfer-timeout.ts';
