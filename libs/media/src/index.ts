export * from './caching-file-gateway.ts';
export * from './file-cache.ts';
export * from './fit-media.ts';
export { createThumbnail } from './image.ts';
export * from './link-cards.ts';
export * from './public-address.ts';
export * from './types.ts';
export { findVideoLimitViolation } from './video.ts';
