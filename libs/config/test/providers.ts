import * as z from 'zod';
import { baseUrl, type ProviderDescriptor, ProviderRegistry, secret } from '../src/index.ts';

function describeProvider(
  name: string,
  fields: z.ZodRawShape,
  secretKey: string,
  styleOptions = [],
): ProviderDescriptor {
  return {
    name,
    label: name.toUpperCase(),
    color: { light: 'black', dark: 'white' },
    accountSchema: z.strictObject({
      provider: z.literal(name),
      url: baseUrl.default('https://example.com'),
      ...fields,
    }),
    secretKeys: [secretKey],
    credentialsAdvice: '',
    capabilities: { styleOptions, deterministicIds: false },
  };
}

export const providers = new ProviderRegistry([
  describeProvider('alpha', { identifier: z.string(), password: secret }, 'password'),
  describeProvider('bravo', { access_token: secret }, 'access_token', ['visibility']),
]);
