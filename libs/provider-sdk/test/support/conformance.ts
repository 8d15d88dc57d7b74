import { createVideo, startSandbox } from '@tgmirror/sandbox';
import { test } from 'vitest';
import { type ConformanceOptions, createConformanceTests } from '../../src/public.ts';

const video = { kind: 'video', mimeType: 'video/mp4', bytes: createVideo(), width: 640, height: 360 } as const;

/** Registers the exported conformance suite. `selectServer` returns the provider's fake server in the sandbox. */
export function describeConformance(definition, selectServer, options: Partial<ConformanceOptions> = {}): void {
  async function startServer({ clock }) {
    const sandbox = await startSandbox({ clock });
    const network = selectServer(sandbox);
    return {
      addAccount: (name) => network.addAccount(name),
      limitRate: (until) => network.faults.add({ operation: 'create' }, { kind: 'rate-limit', until }),
      close: () => sandbox.close(),
    };
  }
  for (const { name, run } of createConformanceTests(definition, { startServer, video, ...options })) test(name, run);
}
