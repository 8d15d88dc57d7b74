export { discordDefinition } from './definition.ts';
