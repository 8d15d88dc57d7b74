import { blueskyDefinition } from '@tgmirror/bluesky';
import { discordDefinition } from '@tgmirror/discord';
import { mastodonDefinition } from '@tgmirror/mastodon';
import { xDefinition } from '@tgmirror/x';

/** The provider registry. The configuration schema, queues, actions, `init` and the console derive from it. */
export const PROVIDER_DEFINITIONS = [blueskyDefinition, mastodonDefinition, xDefinition, discordDefinition];
