export { flushWebhooks, serveWebhooks } from './delivery-loop.ts';
export type { AccountEventData, MirrorEvent, PublicationEventData } from './event.ts';
export * from './receiver-status.ts';
export * from './subscribe.ts';
