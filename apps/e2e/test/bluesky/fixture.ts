import type { BlueskySettings } from '@tgmirror/sandbox';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { listRequests } from '../support/networks.ts';

export const RETAINED_BLOBS = 'internal.tgmirror.retainedBlobs';

type Options = Parameters<typeof createMirroringEnvironment>[0] & { settings?: Partial<BlueskySettings> };

/** Starts a worker whose only route leads to one Bluesky account with `settings`. */
export async function startBlueskyMirror({ settings, route, ...options }: Options = {}) {
  const mirror = await createMirroringEnvironment(options);
  const server = mirror.sandbox.bluesky;
  const sky = server.addAccount('only', settings);
  await mirror.restart(() => {
    mirror.config.accounts = { only: sky.config };
    mirror.config.routes = [{ from: '@news', to: ['only'], ...route }];
  });
  return {
    ...mirror,
    sky,
    server,
    countUploads: () => listRequests(server, 'upload').length,
  };
}
