import type { BaseAccount } from '@tgmirror/config';
import { checkProviderDefinition } from '../check-definition.ts';
import type { PluginProviderDefinition } from '../definition.ts';
import { FAILURE_CASES } from './failure-cases.ts';
import { openFixture, type TestCase } from './fixture.ts';
import { assertPublishesMedia, PUBLISHING_CASES } from './publishing-cases.ts';
import type { ConformanceOptions } from './server.ts';

export type * from './server.ts';

export interface ConformanceTest {
  name: string;
  /** Starts and closes its own server. Rejects with an `AssertionError` if the provider does not conform. */
  run(): Promise<void>;
}

/** Returns the tests that every provider must pass, for any test runner. Throws if `definition` is invalid. */
export function createConformanceTests<Account extends BaseAccount>(
  definition: PluginProviderDefinition<Account>,
  options: ConformanceOptions,
): ConformanceTest[] {
  const checkedDefinition = checkProviderDefinition(definition);
  const { video, unsupported = [] } = options;
  const videoCases: TestCase[] = video
    ? [['publishes an uncaptioned video with its alt text', (fixture) => assertPublishesMedia(fixture, video)]]
    : [];
  return [...PUBLISHING_CASES, ...videoCases, ...FAILURE_CASES]
    .filter(([, , feature]) => !feature || !unsupported.includes(feature))
    .map(([name, runCase]) => ({
      name,
      async run() {
        await using fixture = await openFixture(checkedDefinition, options);
        await runCase(fixture);
      },
    }));
}
