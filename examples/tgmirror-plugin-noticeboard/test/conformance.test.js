import { test } from 'node:test';
import { createConformanceTests } from 'tgmirror/provider';
import { definition } from '../src/index.js';
import { startServer } from './server.js';

for (const { name, run } of createConformanceTests(definition, { startServer, unsupported: ['reactions'] })) {
  test(name, run);
}
