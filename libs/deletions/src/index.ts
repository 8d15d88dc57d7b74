export type { DeletionDeps } from './deps.ts';
export { checkDeletionProbe } from './diagnose.ts';
export {
  confirmDeletion,
  dismissDeletion,
  listPossibleDeletions,
  listSuspicions,
  type PossibleDeletion,
  type Suspicion,
} from './possible-deletions.ts';
export { runProbePass, startProber } from './prober.ts';
export { ProbingPublishStore } from './probing-publish-store.ts';
export { listProbeProblems, type ProbeProblem } from './problems.ts';
