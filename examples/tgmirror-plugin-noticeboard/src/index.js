import { definition } from './definition.js';

export { definition };

/** @type {import('tgmirror').Plugin} */
export default (api) => api.registerProvider(definition);
