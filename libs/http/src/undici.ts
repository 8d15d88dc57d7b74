// client.ts imports this module lazily. In the bundle, a dynamic import of a CommonJS package has no named exports.
export { Agent } from 'undici';
