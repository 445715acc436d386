import pLimit from 'p-limit';
import { ApiError } from './api-error.ts';
import type { Client } from './client.ts';

/** A list in a namespace that does not exist is simply empty. Where the user may not ask, none is known to be missing. */
export async function missingNamespaces(client: Client, names: string[]): Promise<string[]> {
  const missing = await pLimit(32).map(new Set(names), async (name) => {
    try {
      await client.request({ path: ['api', 'v1', 'namespaces', name], optional: true });
      return [];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return error.reason === 'NotFound' ? name : [];
    }
  });
  return missing.flat();
}
