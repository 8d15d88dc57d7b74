import { describeConformance } from '@tgmirror/provider-sdk/testing';
import { blueskyDefinition } from '../src/index.ts';

describeConformance(blueskyDefinition, (sandbox) => sandbox.bluesky);
