import { computeDigest } from '@tgmirror/base';
import type { Style } from '@tgmirror/config';
import {
  applyTransformedBody,
  createTransformRequest,
  type Format,
  type Post,
  type TransformRequest,
} from '@tgmirror/post';
import type { RemoteState } from './publication.ts';
import type { PublishTask } from './publish-task.ts';
import { createStatusUpdate, createWaitingUpdate, type StatusUpdate } from './status.ts';

/** The transforms that must run before a revision can be rendered. */
export interface PendingTransform {
  /** The key under which their result is stored. */
  key: string;
  request: TransformRequest;
}

/** Stands in for a desired state that depends on a transform, so that no caller can get the untransformed text. */
export type PendingTransformUpdate = StatusUpdate & { pendingTransform: PendingTransform };

export const isTransformPending = (value: object): value is PendingTransformUpdate => 'pendingTransform' in value;

/** Returns the post and the style to render, or a status if the transforms have yet to run, or skip the post. */
export function resolveTransformedPost(
  { post, revision }: Pick<PublishTask, 'post' | 'revision'>,
  style: Style,
  { transformed, parts, complete }: RemoteState,
  format: Format,
): { post: Post; style: Style } | StatusUpdate | PendingTransformUpdate {
  if (!style.transforms?.length || post.barred) return { post, style };
  // The key is stored, so its inputs must not change.
  const key = computeDigest([revision, style.transforms, style.replace ?? [], style.language ?? '']);
  if (transformed?.key !== key) {
    const pendingTransform = { key, request: createTransformRequest(post, revision, format, style) };
    return { ...createWaitingUpdate('queued', 0, null), pendingTransform };
  }
  const { outcome } = transformed;
  if (outcome.kind === 'skipped') {
    // Like a rule, a transform never deletes a published post.
    return parts.length > 0 || complete?.parts
      ? createStatusUpdate('outdated', 'transform', `Readers see the earlier version. ${outcome.reason}`)
      : createStatusUpdate('skipped', 'transform', outcome.reason);
  }
  if (!outcome.body) return { post, style };
  return { post: applyTransformedBody(post, style, outcome.body), style: { ...style, replace: undefined } };
}
