export * from './assemble.ts';
export * from './format.ts';
export { shorten } from './graphemes.ts';
export * from './part.ts';
export * from './post.ts';
export * from './render.ts';
export { masked } from './runs.ts';
export * from './summary.ts';
export * from './verbatim.ts';
