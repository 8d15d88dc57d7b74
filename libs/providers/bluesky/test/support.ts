import type { Part } from '@tgmirror/post';
import type { Draft, Outcome, ProviderData, SharedLogin } from '@tgmirror/provider-sdk';

export const SLOT: Draft['slot'] = { chatId: -1001234567890, messageId: 42, date: 1767225600, part: 0 };

export function createDraft(part: Partial<Part>, rest: Partial<Draft> = {}): Draft {
  const { slot = SLOT } = rest;
  return {
    part: { text: '', facets: [], media: [], ...part },
    uploads: [],
    slot,
    idempotencyKey: 'unused',
    createdAt: slot.date * 1000 + slot.part,
    ...rest,
  };
}

/** A login shared in memory, renewed by one caller at a time. */
export function createSerializedLogin(initial?: ProviderData): SharedLogin {
  let stored = initial;
  let previousRenewal: Promise<unknown> = Promise.resolve();
  return {
    obtain(stale, renew) {
      const result = previousRenewal.then(async (): Promise<Outcome<ProviderData>> => {
        if (stored && JSON.stringify(stored) !== JSON.stringify(stale)) return { kind: 'done', value: stored };
        const renewed = await renew(stored);
        if (renewed.kind === 'done') stored = renewed.value;
        return renewed;
      });
      previousRenewal = result;
      return result;
    },
  };
}
