import type { FakeTelegram, Fault } from '@tgmirror/sandbox';
import type { AuthoredSource } from './author.ts';
import type { FaultInjector } from './fault-injector.ts';
import type { ProbeFault } from './script.ts';

const FALSE_MISS: Fault = {
  kind: 'status',
  status: 400,
  body: { ok: false, error_code: 400, description: 'Bad Request: message to react not found' },
};

/** Injects the faults of `getNextFault` into the deletion probe's requests. A post gets at most one false miss. */
export function injectProbeFaults(
  telegram: FakeTelegram,
  injector: FaultInjector,
  sources: AuthoredSource[],
  getNextFault: () => ProbeFault,
): void {
  const falselyMissed = new Set<AuthoredSource>();
  telegram.faults.decide(({ path, body }) => {
    if (!path.endsWith('/setMessageReaction')) return undefined;
    const source = sources.find(
      ({ chatId, messages }) => chatId === body.chat_id && messages.some((part) => part.message_id === body.message_id),
    );
    const kind = getNextFault();
    const isFalseMiss = kind === 'false-miss' && !falselyMissed.has(source);
    injector.countEvent(kind === 'none' ? 'probes' : `probe ${kind}`);
    // A waiting post that is missed is held, and later posts pass it.
    if (isFalseMiss || !source.chat.hasBot)
      for (const expectation of source.expectations.values()) expectation.isOrdered = false;
    if (isFalseMiss) falselyMissed.add(source);
    if (kind === 'rate-limit') return { kind: 'status', status: 429, headers: { 'retry-after': '5' } };
    return isFalseMiss ? FALSE_MISS : kind === 'reset' ? { kind } : undefined;
  });
}
