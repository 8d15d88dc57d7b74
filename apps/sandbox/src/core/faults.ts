import type { Fields, Operation } from './http-messages.ts';

/** A request as recorded in the log and passed to fault rules. */
export interface LoggedRequest {
  readonly method: string;
  readonly path: string;
  readonly query: Record<string, string>;
  readonly headers: Record<string, string | string[] | undefined>;
  readonly body: Fields;
  readonly operation: Operation;
  /** The name of the account whose credentials it carries. */
  readonly account: string | undefined;
  readonly at: number;
  /**
   * The response status. Undefined while the request is pending, or if its connection was closed without a response.
   */
  status: number | undefined;
}

/** A failure injected in place of a request's normal handling. */
export type Fault =
  /** Responds with `status` without applying the request. `body` defaults to the network's error body. */
  | { kind: 'status'; status: number; body?: unknown; headers?: Record<string, string> }
  /** Responds 429 with the network's rate-limit headers. The rule expires at `until`, in epoch milliseconds. */
  | { kind: 'rate-limit'; until: number }
  /** Closes the connection without applying the request. */
  | { kind: 'reset' }
  /** Applies the request, then closes the connection without a response. */
  | { kind: 'lose-response' }
  /** Applies the request, then responds with `status` (default: 500). */
  | { kind: 'apply-then-fail'; status?: number }
  /** Responds 504 immediately, and applies the request after `after`: a delay in milliseconds, or a promise. */
  | { kind: 'apply-late'; after: number | Promise<unknown> }
  /** Pauses at `stage` until `gate` resolves: true continues, and false closes the connection. */
  | { kind: 'hold'; stage: HoldStage; gate: (request: LoggedRequest) => Promise<boolean> };

/** Whether a request is held before it is applied, or after it is applied and before the response is sent. */
export type HoldStage = 'before' | 'after';

/** Selects the requests that a rule applies to. Every given condition must match. */
export interface RequestMatch {
  operation?: Operation | readonly Operation[];
  account?: string | { name: string };
  when?: (request: LoggedRequest) => boolean;
  /** The number of matching requests to handle normally before the first fault. */
  skip?: number;
  /** The maximum number of faults. Default: unlimited, until the rule is removed. */
  times?: number;
}

/** An active fault rule. */
export interface FaultRule {
  /** The number of faults that the rule has injected. */
  readonly hits: number;
  remove(): void;
}

/** A request paused by `FaultRules.hold`. */
export interface HeldRequest {
  /** Resolves once the request has reached the hold. */
  readonly arrived: Promise<LoggedRequest>;
  /** Resumes the request, even if its client has since disconnected. */
  release(): void;
  /** Closes its connection. A request held at stage `before` is never applied. */
  drop(): void;
}

type FaultSelector = (request: LoggedRequest) => Fault | undefined;

/** The fault rules of one server. The oldest matching rule applies. */
export class FaultRules {
  readonly #selectors = new Set<FaultSelector>();

  get isEmpty(): boolean {
    return this.#selectors.size === 0;
  }

  /** Calls `selector` for every request to choose its fault, for example from a seeded random generator. */
  decide(selector: FaultSelector): FaultRule {
    const rule = { hits: 0, remove: () => void this.#selectors.delete(countingSelector) };
    const countingSelector: FaultSelector = (request) => {
      const fault = selector(request);
      if (fault) rule.hits++;
      return fault;
    };
    this.#selectors.add(countingSelector);
    return rule;
  }

  /** Applies `fault` to matching requests. */
  add(match: RequestMatch, fault: Fault): FaultRule {
    let remainingSkips = match.skip ?? 0;
    const rule = this.decide((request) => {
      if (rule.hits >= (match.times ?? Infinity) || (fault.kind === 'rate-limit' && request.at >= fault.until)) {
        rule.remove();
        return undefined;
      }
      return matchesRequest(match, request) && remainingSkips-- <= 0 ? fault : undefined;
    });
    return rule;
  }

  /** Applies `fault` to the next matching request. */
  once(match: RequestMatch, fault: Fault): FaultRule {
    return this.add({ ...match, times: 1 }, fault);
  }

  /** Holds the next matching request, before or after it takes effect. */
  hold(match: RequestMatch, stage: HoldStage): HeldRequest {
    const arrival = Promise.withResolvers<LoggedRequest>();
    const decision = Promise.withResolvers<boolean>();
    const gate = (request: LoggedRequest): Promise<boolean> => {
      arrival.resolve(request);
      return decision.promise;
    };
    this.once(match, { kind: 'hold', stage, gate });
    return { arrived: arrival.promise, release: () => decision.resolve(true), drop: () => decision.resolve(false) };
  }

  /** Removes every rule. */
  clear(): void {
    this.#selectors.clear();
  }

  /** Returns the fault to inject into `request`, if any. */
  selectFault(request: LoggedRequest): Fault | undefined {
    for (const selector of this.#selectors) {
      const fault = selector(request);
      if (fault) return fault;
    }
    return undefined;
  }
}

function matchesRequest({ operation, account, when }: RequestMatch, request: LoggedRequest): boolean {
  if (operation && ![operation].flat().includes(request.operation)) return false;
  if (account && (typeof account === 'string' ? account : account.name) !== request.account) return false;
  return when?.(request) ?? true;
}
