export { mastodonDefinition } from './definition.ts';
