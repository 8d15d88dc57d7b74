import { describeConformance } from '@tgmirror/provider-sdk/testing';
import { discordDefinition } from '../src/index.ts';

describeConformance(discordDefinition, (sandbox) => sandbox.discord, {
  unsupported: ['replies', 'read-back', 'reactions'],
});
