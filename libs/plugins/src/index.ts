export * from './load-plugins.ts';
export * from './run-transforms.ts';
