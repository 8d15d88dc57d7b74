export * from './check-definition.ts';
export * from './definition.ts';
export * from './login.ts';
export * from './oauth.ts';
export * from './outcome.ts';
export * from './processing.ts';
export * from './provider.ts';
export * from './responses.ts';
