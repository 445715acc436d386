import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, type Notice, RunError } from '../util/errors.ts';
import { ApiError, InterruptedError } from './api-error.ts';
import { CircuitBreaker, type Lane } from './circuit-breaker.ts';
import type { Connection } from './connection/connection.ts';
import { Credentials, type WithTerminal } from './connection/credentials.ts';
import { Throttle } from './throttle.ts';
import { type Exchange, type Reply, Transport } from './transport.ts';

const SILENCE_MS = 30_000;
const BRIEF_MS = 10_000;
const FIRST_BACKOFF_MS = 250;
const MAX_TRIES = 6;
const MAX_THROTTLED_TRIES = 10;
const PROBE_TRIES = 4;
const LONGEST_RETRY_AFTER_MS = 60_000;
/** Only a second try may start later than this after the first. */
const RETRY_WINDOW_MS = 45_000;

/** Waits until a request may be sent. `isMoot` says that it no longer will be. */
export type WaitForRateLimit = (isRetry: boolean, isMoot: () => boolean) => Promise<void> | undefined;

export interface ApiRequest {
  /** Unescaped segments. */
  path: string[];
  query?: Record<string, string | number | undefined>;
  accept?: string;
  /** A merge patch. It is sent again after a fault, so it must carry a precondition. */
  patch?: object;
  /** The type and namespace that it is about. */
  about?: { type: string; namespace?: string };
  /** For what the run can do without: one short try. */
  optional?: boolean;
  parse?: (text: string) => unknown;
  /** Whether to keep back the server's warning that the type is deprecated. */
  mutesDeprecation?: boolean;
  /** Awaited before each try. */
  turn?: WaitForRateLimit;
  /** Prevents further tries, and lets the one in flight finish. */
  signal?: AbortSignal;
}

export interface ClientEvents {
  warn: (notice: Notice) => void;
  log?: (line: string) => void;
  withTerminal: WithTerminal;
}

/** JSON requests to the API server, with credentials and bounded retries. */
export class Client {
  readonly connection: Connection;
  readonly #events: ClientEvents;
  readonly #transport: Transport;
  readonly #credentials: Credentials;
  readonly #breaker = new CircuitBreaker(() => this.#isAlive());
  readonly #throttle = new Throttle();
  readonly #deprecations = new Set<string>();
  #everAnswered = false;

  /** `signal` ends a credential plugin that is still running. */
  constructor(connection: Connection, events: ClientEvents, signal: AbortSignal) {
    this.connection = connection;
    this.#events = events;
    this.#transport = new Transport(connection);
    this.#credentials = new Credentials(connection, events.withTerminal, signal);
  }

  async request<Body>(request: ApiRequest): Promise<Body> {
    const lane = laneOf(request);
    let failure: ApiError | undefined;
    let started: number | undefined;

    for (let tries = 1; ; tries++) {
      await request.turn?.(tries > 1, () => this.#breaker.refusal(lane) !== undefined);
      await this.#throttle.enter(tries > 1);
      const refusal = request.signal?.aborted ? new InterruptedError('interrupted') : this.#breaker.refusal(lane);
      if (refusal) {
        this.#throttle.leave(false);
        throw failure ? cutShort(failure) : refusal;
      }
      started ??= Date.now();
      try {
        const body = await this.#tryOnce(request);
        this.#throttle.leave(false);
        this.#breaker.answered(lane);
        return body as Body;
      } catch (error) {
        this.#throttle.leave(error instanceof ApiError && error.transient && error.status === 429);
        failure = afterEarlierTries(error, failure);
      }

      if (!failure.transient) this.#breaker.answered(lane);
      // A server that was never there is a wrong address, not a passing fault.
      if (!failure.transient || !(this.#everAnswered || failure.mayHaveLanded)) throw failure;
      const mayRetry = !request.optional && this.#breaker.allowsRetries(lane);
      const delay = mayRetry ? retryDelay(failure, tries, Date.now() - started) : undefined;
      if (delay === undefined) {
        await this.#breaker.exhausted(lane, started, failure);
        throw failure;
      }
      await sleep(delay, undefined, { signal: request.signal }).catch(() => {});
    }
  }

  async #tryOnce(request: ApiRequest): Promise<unknown> {
    let reply = await this.#send(request);
    if (reply.renewed) reply = await this.#send(request);
    if (reply.status < 200 || reply.status >= 300) throw ApiError.fromReply(reply);
    try {
      return (request.parse ?? JSON.parse)(reply.text);
    } catch {
      // The parser's message would quote the body, which may be a Secret.
      throw ApiError.fromNetwork(
        new Error('the reply is cut off, or is not what was asked for'),
        this.connection.server,
      );
    }
  }

  async #send(request: ApiRequest): Promise<Reply & { renewed: boolean }> {
    const exchange = this.#exchangeFor(request);
    const credential = await this.#credentials.get();
    const started = Date.now();
    const log = (result: unknown) =>
      this.#events.log?.(
        `${exchange.method} ${this.connection.server}${exchange.path} ${result} in ${Date.now() - started} ms`,
      );

    const reply = await this.#transport.send(exchange, credential).catch((error) => {
      log(errorMessage(error));
      throw error instanceof RunError ? error : ApiError.fromNetwork(error, this.connection.server);
    });
    log(reply.status);
    this.#everAnswered = true;
    for (const message of parseWarnings(reply.headers.warning)) {
      // A custom kind has its own words for it. A patch may also warn of a deprecated field, which a read never does.
      if (!request.patch && /deprecat/i.test(message)) this.#deprecations.add(message);
      if (!(request.mutesDeprecation && this.#deprecations.has(message))) this.#events.warn({ message });
    }
    if (reply.status !== 401) this.#credentials.accepted(credential);
    return { renewed: reply.status === 401 && this.#credentials.refused(credential), ...reply };
  }

  #exchangeFor({ path, query = {}, accept = 'application/json', patch, optional }: ApiRequest): Exchange {
    const search = Object.entries(query)
      .flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${encodeURIComponent(value)}`]))
      .join('&');
    const limit = this.connection.options.requestTimeoutMs;
    return {
      method: patch ? 'PATCH' : 'GET',
      path: `/${path.map(encodeURIComponent).join('/')}${search && `?${search}`}`,
      accept,
      body: patch && JSON.stringify(patch),
      timeout: limit
        ? { ms: limit, of: 'exchange' }
        : { ms: optional ? BRIEF_MS : (limit ?? SILENCE_MS), of: 'silence' },
    };
  }

  /** Reads an object, since `/version` answers even when etcd does not. A refusal is an answer too. */
  async #isAlive(): Promise<boolean> {
    const deadline = Date.now() + BRIEF_MS;
    for (let tries = 0; tries < PROBE_TRIES && Date.now() < deadline; tries++) {
      const reply = await this.#send({ path: ['api', 'v1', 'namespaces', 'default'], optional: true }).catch(
        () => undefined,
      );
      if (reply && reply.status < 500) return true;
    }
    return false;
  }
}

function laneOf({ patch, about, path }: ApiRequest): Lane {
  return { action: `${patch ? 'PATCH' : 'GET'} ${about?.type ?? path.join('/')}`, namespace: about?.namespace };
}

/** With its tries cut short, a request has not had the time in which a late patch would have shown. */
function cutShort(failure: ApiError): ApiError {
  failure.mayStillLand ||= failure.mayHaveLanded;
  return failure;
}

function afterEarlierTries(error: unknown, earlier: ApiError | undefined): ApiError {
  if (!(error instanceof RunError)) throw error;
  const failure = error instanceof ApiError ? error : new ApiError(error.message, ...error.hints);
  failure.mayHaveLanded ||= earlier?.mayHaveLanded ?? false;
  failure.mayStillLand ||= earlier?.mayStillLand ?? false;
  return failure;
}

function retryDelay(failure: ApiError, tries: number, elapsedMs: number): number | undefined {
  const backoff = FIRST_BACKOFF_MS * 2 ** Math.min(tries - 1, 4) * (0.75 + Math.random() / 2);
  const delay = Math.max(backoff, Math.min(failure.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS));
  const hasTriesLeft = tries < (failure.status === 429 ? MAX_THROTTLED_TRIES : MAX_TRIES);
  return hasTriesLeft && (tries === 1 ? elapsedMs : elapsedMs + delay) < RETRY_WINDOW_MS ? delay : undefined;
}

function parseWarnings(header: string | undefined): string[] {
  if (!header) return [];
  const warnings = Buffer.from(header, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:\\.|[^"\\])*)"/g);
  return [...warnings].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
