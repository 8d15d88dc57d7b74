import { baseUrl, secret } from '@tgmirror/config';
import {
  classifyResponse,
  type Failure,
  mapSuccess,
  type Provider,
  type ProviderDefinition,
  toSuccess,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';

const capabilities = {
  recovery: 'hold',
  editing: 'in-place',
  editKeepsUploads: false,
  deterministicIds: false,
  styleOptions: [],
} as const;

const FORMAT = {
  provider: 'example',
  fits: (text: string) => text.length <= 100,
  maxLength: 100,
  links: 'inline',
  mentions: 'inert',
  contentWarnings: false,
  linkCards: false,
  ownLinks: false,
  maxImages: 0,
  maxAltLength: 0,
  media: { image: { maxBytes: 0, mimeTypes: [] }, video: { maxBytes: 0, mimeTypes: [] } },
} as const;

const rejectUnsupported = async (): Promise<Failure> => ({ kind: 'refused', reason: 'Example only creates posts' });

function createProvider({ url, token }, { http }): Provider {
  return {
    capabilities,
    getFormat: async () => toSuccess(FORMAT),
    getIdentity: async () => toSuccess({ id: url, handle: 'example-user' }),
    ping: async () => toSuccess(undefined),
    checkAccess: async () => toSuccess(undefined),
    getCost: () => 0,
    async create({ part }) {
      const result = await http.send({ method: 'POST', url, json: { text: part.text, token } });
      const outcome = classifyResponse(result, {
        network: 'Example',
        intent: 'write',
        schema: z.object({ id: z.string() }),
        onRejection: ({ status }) => ({ kind: 'refused', reason: `HTTP ${status}` }),
      });
      return mapSuccess(outcome, ({ id }) => ({ remotePost: { id, url: `${url}/${id}` } }));
    },
    upload: rejectUnsupported,
    edit: rejectUnsupported,
    remove: rejectUnsupported,
    findMatches: rejectUnsupported,
    locatePost: rejectUnsupported,
    like: rejectUnsupported,
    repost: rejectUnsupported,
  };
}

/** A minimal provider that sends each text part to `url` as JSON. */
export const exampleDefinition: ProviderDefinition = {
  name: 'example',
  label: 'Example',
  color: { light: 'green', dark: 'lime' },
  accountSchema: z.strictObject({ provider: z.literal('example'), url: baseUrl, token: secret }),
  secretKeys: ['token'],
  credentialsAdvice: 'Any token is accepted.',
  capabilities,
  setup: {
    urlOptionHelp: 'The Example server',
    promptAccount: async (prompter, url) => ({
      settings: { url },
      secrets: { token: await prompter.promptSecret('Token') },
    }),
  },
  load: async () => ({ createProvider }),
};
