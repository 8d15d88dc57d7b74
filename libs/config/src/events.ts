import { computeDigest } from '@tgmirror/base';
import * as z from 'zod';
import { proxy, secret } from './fields.ts';

export const EVENT_TYPES = [
  'publication.waiting',
  'publication.published',
  'publication.outdated',
  'publication.held',
  'publication.failed',
  'publication.skipped',
  'publication.retracted',
  'account.paused',
  'account.resumed',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

export const eventTypes = z
  .array(z.enum(EVENT_TYPES))
  .min(1)
  .default([...EVENT_TYPES]);

const receiverSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'use a full URL, starting with https://' })
    .refine(
      (url) => !URL.parse(url)?.username,
      'remove the user name and password: the signature authenticates each event',
    ),
  secret: secret.regex(
    /^whsec_[A-Za-z0-9+/]{16,}={0,2}$/,
    'use whsec_ followed by a random key in base64, such as the output of `openssl rand -base64 32`',
  ),
  types: eventTypes.describe('Default: all'),
  proxy,
});

export type EventReceiverConfig = z.output<typeof receiverSchema>;

export const eventReceivers = z
  .array(receiverSchema)
  .refine((list) => new Set(list.map(({ url }) => url)).size === list.length, 'list each URL once')
  .default([])
  .describe('URLs that receive status changes, signed by the Standard Webhooks specification');

/** Identifies a receiver's outbox in the store. It stays the same when the secret or the types change. */
export const getReceiverKey = ({ url }: EventReceiverConfig): string => `url:${computeDigest(url)}`;
