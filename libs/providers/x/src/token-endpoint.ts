import { SECOND } from '@tgmirror/base';
import type { HttpResponse } from '@tgmirror/http';
import {
  classifyResponse,
  type Failure,
  mapSuccess,
  type Outcome,
  type ProviderDeps,
  parseResponseBody,
  sanitizeServerMessage,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { XAccount } from './account-schema.ts';
import { parseApiError } from './api-error.ts';
import { NETWORK_LABEL } from './client.ts';
import { classifyAccountFailure } from './failures.ts';

const CLIENT_ERRORS = ['invalid_client', 'unauthorized_client'];
const CLIENT_ADVICE = 'Check client_id and client_secret, and that OAuth 2.0 is enabled for the app';

const responseSchema = z.object({
  access_token: z.string(),
  refresh_token: z.string(),
  expires_in: z.number().default(7200),
  scope: z.string().optional(),
});
const errorSchema = z.object({ error: z.string(), error_description: z.string().optional() });

export const tokensSchema = z.object({
  accessToken: z.string(),
  refreshToken: z.string(),
  /** When the request for these tokens was sent. */
  issuedAt: z.number(),
  /** When `accessToken` expires. */
  expiresAt: z.number(),
  scopes: z.array(z.string()).optional(),
});

export type Tokens = z.output<typeof tokensSchema>;

/** An X account that has an OAuth 2.0 client. */
export type OAuth2Account = XAccount & { client_id: string };

/**
 * Requests a token pair, which invalidates the account's previous pair. The outcome is `refused` only when X rejects
 * the code or token in `parameters`.
 */
export async function requestTokens(
  { url, client_id, client_secret }: OAuth2Account,
  { http, clock }: ProviderDeps,
  parameters: Record<string, string>,
): Promise<Outcome<Tokens>> {
  const issuedAt = clock.now();
  const form = new URLSearchParams(client_secret ? parameters : { ...parameters, client_id });
  const result = await http.send({
    method: 'POST',
    url: `${url}/2/oauth2/token`,
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      ...(client_secret && { authorization: `Basic ${Buffer.from(`${client_id}:${client_secret}`).toBase64()}` }),
    },
    bytes: Buffer.from(form.toString()),
  });
  const onRejection = (response: HttpResponse): Failure => classifyTokenRejection(response, clock.now());
  return mapSuccess(
    classifyResponse(result, { network: NETWORK_LABEL, intent: 'read', schema: responseSchema, onRejection }),
    (body) => ({
      accessToken: body.access_token,
      refreshToken: body.refresh_token,
      issuedAt,
      expiresAt: issuedAt + body.expires_in * SECOND,
      scopes: body.scope?.split(' '),
    }),
  );
}

function classifyTokenRejection(response: HttpResponse, now: number): Failure {
  const body = parseResponseBody(response, errorSchema).data;
  const apiError = parseApiError(response);
  if (!body || response.status === 429) {
    const failure = classifyAccountFailure(response, apiError, now, CLIENT_ADVICE);
    return (
      failure ?? { kind: 'operator', reason: `X rejected the token request (${apiError.summary}). ${CLIENT_ADVICE}` }
    );
  }
  const detail = `HTTP ${response.status}: ${sanitizeServerMessage(body.error_description ?? body.error)}`;
  return CLIENT_ERRORS.includes(body.error)
    ? { kind: 'operator', reason: `X rejected the app's credentials (${detail}). ${CLIENT_ADVICE}` }
    : { kind: 'refused', reason: detail };
}
