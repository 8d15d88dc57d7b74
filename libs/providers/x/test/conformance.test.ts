import { describeConformance } from '@tgmirror/provider-sdk/testing';
import { xDefinition } from '../src/index.ts';

describeConformance(xDefinition, (sandbox) => sandbox.x);
