import type { ProviderRegistry } from '@tgmirror/config';
import { getActionContracts, type OperationContract, type OperationName, operations } from '@tgmirror/operations';
import { BODY_LIMIT } from '../limits.ts';
import { confinedImportContract } from './confined-import.ts';

const FILE_UPLOAD_OPERATIONS = /^(send|reply|actions|\w+\.create_post)$/;

/** The HTTP route of an operation or action. */
export interface Endpoint {
  name: OperationName;
  method: 'GET' | 'POST';
  url: string;
  bodyLimit: number;
  operation: OperationContract;
}

export function listEndpoints(providers: ProviderRegistry): Endpoint[] {
  const contracts: Record<string, OperationContract> = {
    ...operations,
    ...getActionContracts(providers),
    import: confinedImportContract,
  };
  return Object.entries(contracts).map(([name, operation]) => ({
    name: name as OperationName,
    method: operation.route.startsWith('GET') ? 'GET' : 'POST',
    url: operation.route.replace(/^\w+ /, '/v1'),
    bodyLimit: BODY_LIMIT[name === 'ingest' ? 'updates' : FILE_UPLOAD_OPERATIONS.test(name) ? 'files' : 'json'],
    operation,
  }));
}
