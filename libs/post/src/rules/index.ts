export * from './advert-markers.ts';
export * from './conditions.ts';
export * from './replace.ts';
export * from './signatures.ts';
