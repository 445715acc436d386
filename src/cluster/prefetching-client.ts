import { ApiClient, type ApiClientCallbacks, type ApiRequest } from './client.ts';

/**
 * Passes each request to the `prefetch` of another client, and never answers. So the code that uses this client stops
 * after its first requests, and cannot print or write anything because of them.
 */
export class PrefetchingClient extends ApiClient {
  readonly #client: ApiClient;

  constructor(client: ApiClient, events: ApiClientCallbacks) {
    super(client.connection, events, AbortSignal.abort());
    this.#client = client;
  }

  override request(request: ApiRequest): Promise<never> {
    this.#client.prefetch(request);
    return new Promise(() => {});
  }
}
