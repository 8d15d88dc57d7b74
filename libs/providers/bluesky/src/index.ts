export { blueskyDefinition } from './definition.ts';
