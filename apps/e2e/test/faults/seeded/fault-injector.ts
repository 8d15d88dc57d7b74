import { type Clock, systemClock } from '@tgmirror/base';
import type { Fault, LoggedRequest } from '@tgmirror/sandbox';
import { WRITE_OPERATIONS } from '../fixture.ts';
import type { ScriptEvent, ScriptedFault } from './script.ts';

const REQUEST_MS = 5;

/**
 * The clock of a run, and the source of its faults. The clock moves only in `advance`, so a slow machine loses no lease
 * and delays no request beyond what the script specifies.
 */
export class FaultInjector implements Clock {
  readonly sleep = systemClock.sleep;
  /** The number of faults and events so far, by kind. */
  readonly eventCounts: Record<string, number> = {};
  /** Every request, with the fault that was injected into it. */
  readonly requests: [LoggedRequest, ScriptedFault | undefined][] = [];
  /** Every event of the script so far, with its time. */
  readonly events: [number, ScriptEvent][] = [];
  /** The number of requests that are stalled now. */
  stalledCount = 0;
  canStall = true;
  #now = Date.now();
  #timers: { dueAt: number; resolve: () => void }[] = [];

  readonly now = (): number => this.#now;

  get nextTimerAt(): number {
    return Math.min(...this.#timers.map(({ dueAt }) => dueAt));
  }

  get lastTimerAt(): number {
    return Math.max(this.#now, ...this.#timers.map(({ dueAt }) => dueAt));
  }

  advance(ms: number): void {
    this.#now += ms;
    const due = this.#timers.filter(({ dueAt }) => dueAt <= this.#now);
    this.#timers = this.#timers.filter(({ dueAt }) => dueAt > this.#now);
    for (const { resolve } of due) resolve();
  }

  countEvent(kind: string): void {
    this.eventCounts[kind] = (this.eventCounts[kind] ?? 0) + 1;
  }

  recordEvent(event: ScriptEvent): void {
    this.countEvent(event.kind);
    this.events.push([this.#now, event]);
  }

  /** Returns the fault to inject into `request`, given the next entry in its network's fault sequence. */
  decideFault(request: LoggedRequest, scriptedFault: ScriptedFault): Fault | undefined {
    this.advance(REQUEST_MS);
    const fault = this.#toFault(scriptedFault, WRITE_OPERATIONS.includes(request.operation));
    if (fault) this.countEvent(scriptedFault.kind);
    this.requests.push([request, fault && scriptedFault]);
    return fault;
  }

  #toFault(scriptedFault: ScriptedFault, isWrite: boolean): Fault | undefined {
    switch (scriptedFault.kind) {
      case 'none':
        return undefined;
      case 'status':
        return scriptedFault;
      case 'reset':
        return { kind: 'reset' };
      case 'rate-limit':
        return { kind: 'rate-limit', until: this.#now + scriptedFault.ms };
      case 'apply-late':
        return isWrite ? { kind: 'apply-late', after: this.#waitForDelay(scriptedFault.ms) } : undefined;
      case 'stall':
        return isWrite && this.canStall ? this.#stall(scriptedFault) : undefined;
      default:
        return isWrite ? { kind: scriptedFault.kind } : undefined;
    }
  }

  #stall({ stage, ms, isConnectionDropped }: Extract<ScriptedFault, { kind: 'stall' }>): Fault {
    const gate = async (): Promise<boolean> => {
      this.stalledCount += 1;
      await this.#waitForDelay(ms);
      this.stalledCount -= 1;
      return !isConnectionDropped;
    };
    return { kind: 'hold', stage, gate };
  }

  #waitForDelay(ms: number): Promise<void> {
    return new Promise((resolve) => this.#timers.push({ dueAt: this.#now + ms, resolve }));
  }
}
