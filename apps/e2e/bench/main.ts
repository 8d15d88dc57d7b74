import { cpus, totalmem } from 'node:os';
import { benchmarkBackfill } from './backfill.ts';
import { benchmarkChanges } from './changes.ts';
import { benchmarkConsole } from './console.ts';
import { benchmarkCosts } from './costs.ts';
import { benchmarkErasure, benchmarkRestore } from './erasure.ts';
import { benchmarkEvents } from './events.ts';
import { benchmarkFleet } from './fleet.ts';
import { benchmarkFullStore } from './full-store.ts';
import { benchmarkIdle, benchmarkMemoryGrowth } from './idle.ts';
import { benchmarkImport, benchmarkIngest } from './intake.ts';
import { benchmarkInterfaces } from './interfaces.ts';
import type { Reporter } from './measurement.ts';
import { benchmarkMemory } from './memory.ts';
import {
  benchmarkAlbum,
  benchmarkBacklog,
  benchmarkSaturation,
  benchmarkSinglePost,
  installPeer,
} from './peer-comparison.ts';
import { benchmarkPreview } from './preview.ts';
import { benchmarkProbes } from './probes.ts';
import { benchmarkQueries } from './queries.ts';
import { benchmarkReload } from './reload.ts';
import { benchmarkDisk } from './storage.ts';
import { benchmarkWebhook } from './webhook.ts';

const PEER_BENCHMARKS = {
  backlog: benchmarkBacklog,
  'flat-out': benchmarkSaturation,
  'one-post': benchmarkSinglePost,
  album: benchmarkAlbum,
};
const STANDALONE_BENCHMARKS = {
  costs: benchmarkCosts,
  fleet: benchmarkFleet,
  interfaces: benchmarkInterfaces,
  ingest: benchmarkIngest,
  import: benchmarkImport,
  webhook: benchmarkWebhook,
  backfill: benchmarkBackfill,
  browse: benchmarkQueries,
  'full-store': benchmarkFullStore,
  idle: benchmarkIdle,
  reload: benchmarkReload,
  memory: benchmarkMemory,
  'memory-growth': benchmarkMemoryGrowth,
  disk: benchmarkDisk,
};
/** These need `BENCH_EXPORTS`: a directory of Telegram Desktop exports. */
const REAL_POST_BENCHMARKS = {
  changes: benchmarkChanges,
  preview: benchmarkPreview,
  probes: benchmarkProbes,
  console: benchmarkConsole,
  events: benchmarkEvents,
  erasure: benchmarkErasure,
  restore: benchmarkRestore,
};
const BENCHMARKS: Record<string, (report: Reporter) => Promise<void>> = {
  ...PEER_BENCHMARKS,
  ...STANDALONE_BENCHMARKS,
  ...REAL_POST_BENCHMARKS,
};

const args = process.argv.slice(2);
const names = args.includes('all') ? Object.keys(BENCHMARKS) : args.length > 0 ? args : Object.keys(PEER_BENCHMARKS);
if (!names.every((name) => name in BENCHMARKS)) {
  console.error(`Usage: npm run bench -- [all | ${Object.keys(BENCHMARKS).join(' | ')}]...`);
  process.exit(2);
}

const cores = cpus();
console.log(
  `${cores.length} × ${cores[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`,
);
if (names.some((name) => name in PEER_BENCHMARKS)) {
  installPeer();
  console.log('The peer is grammY with crosspost. It stores nothing; tgmirror commits every post to disk.');
}
// NODE_EXTRA_CA_CERTS makes Node parse certificates at every start, and the benchmark uses no TLS.
delete process.env.NODE_EXTRA_CA_CERTS;
for (const name of names) {
  await BENCHMARKS[name]?.(({ title, result, target, isTargetMet }) =>
    console.log(`\n${title}\n  ${result}${target ? `\n  target: ${target}, ${isTargetMet ? 'met' : 'MISSED'}` : ''}`),
  );
}
