/**
 * After how many calls V8 compiles a function with TurboFan, its slowest compiler. With the default, 3,000, compiling
 * takes longer than the faster code saves in a burst of 20,000 publications.
 */
const TURBOFAN_CALL_COUNT = 40_000;

/**
 * Call once a service has started: the compile cache is valid only for the flags that wrote it. Two threads are busy
 * under load, so the helper threads of a parallel scavenge only compete with them.
 */
export function setServiceEngineFlags(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString(`--invocation-count-for-turbofan=${TURBOFAN_CALL_COUNT}`);
  setFlagsFromString('--no-parallel-scavenge');
}
