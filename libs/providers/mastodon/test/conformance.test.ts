import { describeConformance } from '@tgmirror/provider-sdk/testing';
import { mastodonDefinition } from '../src/index.ts';

describeConformance(mastodonDefinition, (sandbox) => sandbox.mastodon);
