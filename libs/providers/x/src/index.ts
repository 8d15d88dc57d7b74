export { xDefinition } from './definition.ts';
