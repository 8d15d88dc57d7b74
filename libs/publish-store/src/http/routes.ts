import { finished } from 'node:stream';
import { getContentSize, parseOrThrow, streamContent, type TemporaryStorage, UserError } from '@tgmirror/base';
import type { PublishStore } from '@tgmirror/publisher';
import type { FileRef } from '@tgmirror/telegram';
import type { FastifyPluginAsync, FastifyReply } from 'fastify';
import {
  CALLS,
  type ExchangeReport,
  FILE_CONTENT_TYPE,
  PROTOCOL,
  PROTOCOL_HEADER,
  type StoreProtocol,
  type SubmitJob,
} from './protocol.ts';

const MAX_REQUEST_BYTES = 8 * 2 ** 20;

/** Serves `store` under `/ledger/`. The caller must check the token and convert each `UserError` to a response. */
export function createPublishStoreRoutes(
  store: PublishStore,
  submitJob: SubmitJob,
  temporaryStorage: TemporaryStorage,
  exchangeReport: ExchangeReport,
): FastifyPluginAsync {
  /** The workers' budgets bound the number of concurrent requests. */
  async function sendMedia(file: FileRef, reply: FastifyReply): Promise<unknown> {
    const temporaryFiles = temporaryStorage.createScope();
    finished(reply.raw, () => void temporaryFiles[Symbol.asyncDispose]());
    const result = await store.readMedia(file, temporaryFiles).catch((error) => {
      throw temporaryFiles.signal.aborted ? new UserError('unavailable', 'The download was cancelled.') : error;
    });
    if (result.kind !== 'file') return { result };
    // `content-length` lets a worker detect a truncated file, through any proxy.
    reply.type(FILE_CONTENT_TYPE).header('content-length', getContentSize(result));
    return reply.send('bytes' in result ? result.bytes : streamContent(result));
  }

  return async (app) => {
    app.addHook('onRequest', async ({ headers }, reply) => {
      reply.header(PROTOCOL_HEADER, PROTOCOL);
      if (headers[PROTOCOL_HEADER] === PROTOCOL) return;
      const mismatch = `The daemon uses store protocol ${PROTOCOL}, but this worker uses ${headers[PROTOCOL_HEADER] ?? 'none'}`;
      throw new UserError('config', `${mismatch}. Run the same version of tgmirror on both.`);
    });

    app.post<{ Params: { call: string } }>(
      '/ledger/:call',
      { bodyLimit: MAX_REQUEST_BYTES },
      async (request, reply) => {
        const { call } = request.params;
        if (!isCallName(call)) throw new UserError('not_found', `The store has no call named "${call}".`);
        const args = parseArguments(call, request.body);
        if (call === 'readMedia') return sendMedia(args[0] as FileRef, reply);
        if (call === 'submit') return { result: await Reflect.apply(submitJob, undefined, args) };
        if (call === 'exchangeReport') return { result: await Reflect.apply(exchangeReport, undefined, args) };
        return { result: await Reflect.apply(store[call], store, args) };
      },
    );
  };
}

const isCallName = (name: string): name is keyof StoreProtocol => Object.hasOwn(CALLS, name);

function parseArguments(call: keyof StoreProtocol, body: unknown): unknown[] {
  // JSON encodes an omitted argument as null.
  const args = Array.isArray(body) ? body.map((arg) => arg ?? undefined) : body;
  return parseOrThrow(CALLS[call].args, args, { basePath: [call], formatPath: (path) => path.join('.') });
}
