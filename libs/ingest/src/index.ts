export * from './export/import-history.ts';
export type * from './export/import-types.ts';
export { isInferredAlbum } from './export/inferred-albums.ts';
export * from './ingester.ts';
export { MediaDirectory } from './media/media-directory.ts';
export * from './media/stored-files.ts';
export { type Chunks, decodeUtf8Chunks } from './reading/decode-utf8.ts';
export * from './reading/read-updates.ts';
export { getMirrorableMessage, parseUpdate } from './update.ts';
