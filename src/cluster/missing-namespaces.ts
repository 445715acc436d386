import pLimit from 'p-limit';
import { ApiError } from './api-error.ts';
import type { ApiClient } from './client.ts';

/**
 * Returns the namespaces that do not exist. A list request cannot show this, because it only returns an empty list.
 * A namespace that the user is not allowed to read is assumed to exist.
 */
export async function findMissingNamespaces(client: ApiClient, names: string[]): Promise<string[]> {
  const missing = await pLimit(32).map(new Set(names), async (name) => {
    try {
      await client.request({ path: ['api', 'v1', 'namespaces', name], isOptional: true });
      return [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return error.reason === 'NotFound' ? name : [];
    }
  });
  return missing.flat();
}
