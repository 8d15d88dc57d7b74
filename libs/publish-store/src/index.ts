export type { ConfigurationReport } from '@tgmirror/store';
export * from './http/client.ts';
export { type ExchangeReport, PROTOCOL, PROTOCOL_HEADER, type StoreProtocol, type SubmitJob } from './http/protocol.ts';
export * from './http/routes.ts';
export * from './sqlite-publish-store.ts';
