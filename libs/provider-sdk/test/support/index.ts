export { allowSend, createVirtualClock, expectDone, unwrapOutcome } from '../../src/conformance/fixture.ts';
export * from './conformance.ts';
