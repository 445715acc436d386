import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'lossless-json';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import { errorMessage, RunError } from '../util/errors.ts';
import { ApiError, RequestInterruptedError } from './api-error.ts';
import { CircuitBreaker, type CircuitBreakerGroup } from './circuit-breaker.ts';
import type { Connection } from './connection/connection.ts';
import { CredentialCache, type WithTerminal } from './connection/credential-cache.ts';
import type { Credential } from './connection/stored-credential.ts';
import { Throttle } from './throttle.ts';
import { type HttpRequest, type HttpResponse, Transport } from './transport.ts';

/** Without `--request-timeout`, a request fails when the server sends nothing for this long. */
const IDLE_TIMEOUT_MS = 30_000;
const OPTIONAL_REQUEST_TIMEOUT_MS = 10_000;
const FIRST_BACKOFF_MS = 250;
const MAX_ATTEMPTS = 6;
const MAX_ATTEMPTS_AFTER_429 = 10;
const MAX_LIVENESS_CHECK_ATTEMPTS = 4;
const MAX_RETRY_AFTER_MS = 60_000;
/** Retries must start within this time of the first attempt. Only the first retry may start later, if its delay is long. */
const RETRY_WINDOW_MS = 45_000;

/**
 * Waits until the rate limit allows another request.
 * `isCancelled` returns true if the request will not be sent after all, so that the wait can end early.
 */
export type WaitForRateLimit = (isRetry: boolean, isCancelled: () => boolean) => Promise<void> | undefined;

export interface ApiRequest {
  /** The segments of the URL path, not yet escaped. */
  path: string[];
  query?: Record<string, string | number | undefined>;
  accept?: string;
  /** The ETag of an earlier response. If that response is still current, the request fails with the status 304. */
  ifNoneMatch?: string;
  /** Receives the ETag of the successful response. */
  onEtag?: (etag: string | undefined) => void;
  /** A JSON merge patch. It must include a precondition, because a retry sends the same patch again. */
  patch?: object;
  /** A request that creates or deletes an object. A retry sends it again, so the caller may get a 409 or a 404. */
  send?: { method: 'POST' | 'DELETE'; body: object };
  /** The resource type and the namespace of the request. The circuit breaker counts failures for each of them. */
  target?: { type: string; namespace?: string };
  /** True if the run can continue without the response. Such a request has a short timeout and is not retried. */
  isOptional?: boolean;
  parse?: (text: string) => unknown;
  /** True to hide the server's warning that the resource type is deprecated. */
  hidesDeprecationWarning?: boolean;
  /** The client waits for this function before each attempt. */
  waitForRateLimit?: WaitForRateLimit;
  /** Aborting this signal prevents further attempts. An attempt that was already sent is allowed to finish. */
  signal?: AbortSignal;
}

/** The callbacks through which a client prints warnings and logs, and lets a credential plugin use the terminal. */
export interface ApiClientCallbacks {
  warn: (diagnostic: Diagnostic) => void;
  /** Tells the user what the run is waiting for. */
  note?: (line: string) => void;
  log?: (line: string) => void;
  withTerminal: WithTerminal;
}

interface Exchange {
  credential: Credential;
  response: HttpResponse;
}

/** Sends JSON requests to the API server. It adds the credentials, and retries temporary failures a few times. */
export class ApiClient {
  readonly connection: Connection;
  readonly #events: ApiClientCallbacks;
  readonly #transport: Transport;
  readonly #credentials: CredentialCache;
  readonly #circuitBreaker = new CircuitBreaker(() => this.#isServerAlive());
  readonly #throttle = new Throttle();
  readonly #typeDeprecationWarnings = new Set<string>();
  readonly #prefetched = new Map<string, Promise<Exchange>>();
  #hasServerEverAnswered = false;

  /** Aborting `signal` stops a credential plugin that is still running. */
  constructor(connection: Connection, events: ApiClientCallbacks, signal: AbortSignal) {
    this.connection = connection;
    this.#events = events;
    this.#transport = new Transport(connection);
    this.#credentials = new CredentialCache(connection, events.withTerminal, signal);
  }

  async request<Body>(request: ApiRequest): Promise<Body> {
    const group = circuitBreakerGroupForRequest(request);
    const breaker = this.#circuitBreaker;
    let failure: ApiError | undefined;
    let startedAt: number | undefined;

    for (let attempt = 1; ; attempt++) {
      const isRetry = attempt > 1;
      await request.waitForRateLimit?.(isRetry, () => breaker.errorIfBlocked(group) !== undefined);
      await this.#throttle.acquire(isRetry);
      const notSentError = request.signal?.aborted
        ? new RequestInterruptedError('interrupted')
        : breaker.errorIfBlocked(group);
      if (notSentError) {
        this.#throttle.release(false);
        throw failure ? markRetriesCancelled(failure) : notSentError;
      }
      startedAt ??= Date.now();
      try {
        const body = await this.#attemptRequest(request);
        this.#throttle.release(false);
        breaker.recordAnswer(group);
        return body as Body;
      } catch (error) {
        this.#throttle.release(error instanceof ApiError && error.isTransient && error.status === 429);
        failure = combineWithEarlierFailure(error, failure);
      }

      if (!failure.isTransient) {
        breaker.recordAnswer(group);
        throw failure;
      }
      // If no request has ever reached the server, the address is probably wrong, and a retry would not help.
      if (!this.#hasServerEverAnswered && !failure.mayHaveBeenApplied) throw failure;
      const mayRetry = !request.isOptional && breaker.allowsRetries(group);
      const delayMs = mayRetry ? retryDelayMs(failure, attempt, Date.now() - startedAt) : undefined;
      if (delayMs === undefined) {
        await breaker.recordFailure(group, startedAt, failure);
        throw failure;
      }
      await sleep(delayMs, undefined, { signal: request.signal }).catch(() => {});
    }
  }

  /**
   * Sends a GET request early. If `request` is then called with the very same request, this one is its first attempt.
   * Otherwise the response has no effect, and its warnings are not shown.
   */
  prefetch(request: ApiRequest): void {
    const key = this.#prefetchKey(request);
    if (methodOf(request) !== 'GET' || this.#prefetched.has(key)) return;
    const exchange = this.#exchange(request);
    exchange.catch(() => {});
    this.#prefetched.set(key, exchange);
  }

  /** Forgets the prefetched responses that nobody has asked for, so that a later request does not get an old one. */
  dropPrefetched(): void {
    this.#prefetched.clear();
  }

  /** Sends a request once. Its outcome has no effect on the retries, the throttle or the login of other requests. */
  async requestOnTheSide(request: ApiRequest): Promise<unknown> {
    const { response } = await this.#exchange(request);
    if (response.status < 200 || response.status >= 300) throw ApiError.fromResponse(response);
    return JSON.parse(response.text);
  }

  async #attemptRequest(request: ApiRequest): Promise<unknown> {
    let response = await this.#send(request);
    if (response.shouldResendWithNewCredential) response = await this.#send(request);
    if (response.status < 200 || response.status >= 300) throw ApiError.fromResponse(response);
    request.onEtag?.(response.headers.etag);
    try {
      return (request.parse ?? JSON.parse)(response.text);
    } catch {
      // The parser's error is not shown, because it would quote the response, which may contain a Secret.
      throw ApiError.fromNetworkError(
        new Error('the response is incomplete, or is not the Kubernetes data that was requested'),
        this.connection.server,
      );
    }
  }

  async #exchange(request: ApiRequest): Promise<Exchange> {
    const credential = await this.#credentials.get();
    const httpRequest = this.#toHttpRequest(request);
    const startedAt = Date.now();
    const log = (result: unknown) =>
      this.#events.log?.(
        `${httpRequest.method} ${this.connection.server}${httpRequest.path} ${result} in ${Date.now() - startedAt} ms`,
      );

    const response = await this.#transport.send(httpRequest, credential).catch((error) => {
      log(errorMessage(error));
      throw error instanceof RunError ? error : ApiError.fromNetworkError(error, this.connection.server);
    });
    log(response.status);
    return { credential, response };
  }

  #takePrefetched(request: ApiRequest): Promise<Exchange> | undefined {
    if (this.#prefetched.size === 0) return undefined;
    const key = this.#prefetchKey(request);
    const exchange = this.#prefetched.get(key);
    this.#prefetched.delete(key);
    return exchange;
  }

  #prefetchKey(request: ApiRequest): string {
    return JSON.stringify(this.#toHttpRequest(request));
  }

  async #send(request: ApiRequest): Promise<HttpResponse & { shouldResendWithNewCredential: boolean }> {
    const { credential, response } = await (this.#takePrefetched(request) ?? this.#exchange(request));
    this.#hasServerEverAnswered = true;
    this.#reportServerWarnings(request, response);
    const isUnauthorized = response.status === 401;
    if (!isUnauthorized) this.#credentials.recordAccepted(credential);
    return {
      shouldResendWithNewCredential: isUnauthorized && this.#credentials.recordRejected(credential),
      ...response,
    };
  }

  #reportServerWarnings(request: ApiRequest, response: HttpResponse): void {
    for (const message of parseWarningHeader(response.headers.warning)) {
      // A server warning has no code, and a custom resource chooses its own text, so we have to search the text.
      // Only reads are searched, because a patch can also cause a warning about a deprecated field, which we always show.
      if (!request.patch && /deprecat/i.test(message)) this.#typeDeprecationWarnings.add(message);
      const isHidden = request.hidesDeprecationWarning && this.#typeDeprecationWarnings.has(message);
      if (!isHidden) this.#events.warn(warning('server-warning', { message }));
    }
  }

  #toHttpRequest({
    path,
    query = {},
    accept = 'application/json',
    ifNoneMatch,
    patch,
    send,
    isOptional: optional,
  }: ApiRequest): HttpRequest {
    const queryString = Object.entries(query)
      .flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${encodeURIComponent(value)}`]))
      .join('&');
    const { requestTimeoutMs } = this.connection.options;
    return {
      method: methodOf({ patch, send }),
      path: `/${path.map(encodeURIComponent).join('/')}${queryString && `?${queryString}`}`,
      accept,
      ifNoneMatch,
      // A patch replaces an array as a whole, and the array may hold a large integer that was read as a bigint.
      body: patch ? stringify(patch) : send && JSON.stringify(send.body),
      timeout: requestTimeoutMs
        ? { ms: requestTimeoutMs, kind: 'total' }
        : { ms: optional ? OPTIONAL_REQUEST_TIMEOUT_MS : (requestTimeoutMs ?? IDLE_TIMEOUT_MS), kind: 'idle' },
    };
  }

  /**
   * Checks the server by reading the `default` Namespace, because `/version` answers even when etcd is down.
   * A status such as 403 also shows that the server is alive.
   */
  async #isServerAlive(): Promise<boolean> {
    const deadline = Date.now() + OPTIONAL_REQUEST_TIMEOUT_MS;
    const request = { path: ['api', 'v1', 'namespaces', 'default'], optional: true };
    for (let attempt = 0; attempt < MAX_LIVENESS_CHECK_ATTEMPTS && Date.now() < deadline; attempt++) {
      const response = await this.#send(request).catch(() => undefined);
      if (response && response.status < 500) return true;
    }
    return false;
  }
}

function methodOf({ patch, send }: Pick<ApiRequest, 'patch' | 'send'>): HttpRequest['method'] {
  return patch ? 'PATCH' : (send?.method ?? 'GET');
}

function circuitBreakerGroupForRequest({ patch, send, target, path }: ApiRequest): CircuitBreakerGroup {
  return {
    methodAndType: `${methodOf({ patch, send })} ${target?.type ?? path.join('/')}`,
    namespace: target?.namespace,
  };
}

/** Retries give a slow server time to store a patch. If they are cancelled, the server may still store it later. */
function markRetriesCancelled(failure: ApiError): ApiError {
  failure.mayStillBeApplied ||= failure.mayHaveBeenApplied;
  return failure;
}

/** Returns the error of the latest attempt, which also says if an earlier attempt may have been applied. */
function combineWithEarlierFailure(error: unknown, earlier: ApiError | undefined): ApiError {
  if (!(error instanceof RunError)) throw error;
  const failure = error instanceof ApiError ? error : new ApiError(error.message, ...error.hints);
  failure.mayHaveBeenApplied ||= earlier?.mayHaveBeenApplied ?? false;
  failure.mayStillBeApplied ||= earlier?.mayStillBeApplied ?? false;
  return failure;
}

/** Returns how long to wait before the next attempt, or `undefined` if the request should not be retried again. */
function retryDelayMs(failure: ApiError, attemptsMade: number, elapsedMs: number): number | undefined {
  const jitter = 0.75 + Math.random() / 2;
  const backoffMs = FIRST_BACKOFF_MS * 2 ** Math.min(attemptsMade - 1, 4) * jitter;
  const delayMs = Math.max(backoffMs, Math.min(failure.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS));
  const hasAttemptsLeft = attemptsMade < (failure.status === 429 ? MAX_ATTEMPTS_AFTER_429 : MAX_ATTEMPTS);
  const isInRetryWindow = (attemptsMade === 1 ? elapsedMs : elapsedMs + delayMs) < RETRY_WINDOW_MS;
  return hasAttemptsLeft && isInRetryWindow ? delayMs : undefined;
}

function parseWarningHeader(header: string | undefined): string[] {
  if (!header) return [];
  const warnings = Buffer.from(header, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:\\.|[^"\\])*)"/g);
  return [...warnings].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
