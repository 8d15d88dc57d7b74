import type { MessagePort } from 'node:worker_threads';
import type { AccountConfig, Config } from '@tgmirror/config';
import type { LimitName } from '@tgmirror/media';
import type { RunTransformsOptions } from '@tgmirror/plugins';
import type { TransformOutcome, TransformRequest } from '@tgmirror/post';
import type { JsonStoreCalls, PublishSessionOptions, PublishSessionResult, WriteResult } from '@tgmirror/publisher';
import type { Download, FileRef } from '@tgmirror/telegram';
import type { EncodedWrite } from './write-codec.ts';

export interface ThreadData extends Pick<Config, 'proxy' | 'log_level'> {
  port: MessagePort;
  owner: string;
  temporaryDirectory: string;
}

/** An account's keys without its style, and without its definition, which the thread has itself. */
export type ProviderKeys = Pick<AccountConfig, 'provider'> & Record<string, unknown>;

export interface SessionRequest extends Pick<PublishSessionOptions, 'evenIfIdle' | 'jobId' | 'granted'> {
  sessionId: number;
  publisherId: number;
  account: string;
}

/** What the publisher thread serves. */
export interface ThreadCalls {
  registerSecrets(secrets: string[]): void;
  openPublisher(publisherId: number, account: string, keys: ProviderKeys): void;
  closePublisher(publisherId: number): Promise<void>;
  runSession(request: SessionRequest): Promise<PublishSessionResult>;
  stopSession(sessionId: number): void;
  /** Releases the thread's resources. No session may be running. */
  close(): Promise<void>;
}

/**
 * What the main thread serves. A scope stands for a `TemporaryFiles` or an `AbortSignal` of the publisher thread. Its
 * first use opens it, and `closeScope` cancels its work and releases its files.
 */
export interface MainCalls {
  callStore(name: keyof JsonStoreCalls, args: unknown[]): Promise<unknown>;
  writeBatch(encoded: EncodedWrite): Promise<WriteResult>;
  readMedia(scopeId: number, file: FileRef): Promise<Download>;
  /** The process has one budget of bytes in flight, and one set of limits on conversions. */
  reserveBytes(scopeId: number, size: number | undefined, group: string): Promise<void>;
  acquireLimit(scopeId: number, name: LimitName, weight: number): Promise<void>;
  /** Plugins are loaded only on the main thread. */
  runTransforms(
    scopeId: number,
    request: TransformRequest,
    target: Omit<RunTransformsOptions, 'signal'>,
  ): Promise<TransformOutcome>;
  closeScope(scopeId: number): void;
  shouldYield(sessionId: number): Promise<boolean>;
  /** One thread writes the log, so that lines never interleave. */
  writeLog(lines: string): void;
}
