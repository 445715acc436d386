import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from './connection.ts';
import { type Credential, storedCredential } from './stored-credential.ts';

const RENEWAL_PAUSES_MS = [1000, 4000];
const FIRST_REST_MS = 30_000;

/** Lends the terminal to a program that may prompt. */
export type WithTerminal = <Value>(use: () => Promise<Value>) => Promise<Value>;

/**
 * One credential for all requests, renewed once for all of them when it expires or is refused. A login that fails
 * or does not help is given a rest, longer each time, so that a hopeless one is not run for every object.
 */
export class Credentials {
  readonly #obtain: () => Promise<Credential>;
  readonly #signal: AbortSignal;
  #pending?: Promise<Credential>;
  #current?: Credential;
  /** The last one obtained, even if it is of no more use. */
  #last?: Credential;
  #renewAt?: number;
  /** Set from a 401 until a request gets through. */
  #onProbation = false;
  #restMs = FIRST_REST_MS;
  #restsUntil = 0;

  constructor(connection: Connection, withTerminal: WithTerminal, signal: AbortSignal) {
    this.#obtain = () => obtain(connection, this.#last, withTerminal, signal);
    this.#signal = signal;
  }

  get(): Promise<Credential> {
    if (Date.now() >= (this.#renewAt ?? Number.POSITIVE_INFINITY)) this.#discard();
    this.#pending ??= this.#logIn();
    return this.#pending;
  }

  accepted(credential: Credential): void {
    if (credential !== this.#current) return;
    this.#onProbation = false;
    this.#restMs = FIRST_REST_MS;
  }

  /** Returns whether it is worth asking again. */
  refused(credential: Credential): boolean {
    if (credential !== this.#current) return true;
    if (credential.expires === undefined || (this.#onProbation && Date.now() < this.#restsUntil)) return false;
    this.#onProbation = true;
    this.#discard();
    return true;
  }

  async #logIn(): Promise<Credential> {
    try {
      // Only a login that has worked before is worth another try.
      this.#current = this.#last = await retried(this.#obtain, this.#last ? RENEWAL_PAUSES_MS : [], this.#signal);
      return this.#current;
    } finally {
      this.#restsUntil = Date.now() + this.#restMs;
      this.#restMs *= 2;
      this.#renewAt = this.#current ? this.#current.expires : this.#restsUntil;
    }
  }

  #discard(): void {
    this.#pending = this.#current = this.#renewAt = undefined;
  }
}

async function retried<Value>(attempt: () => Promise<Value>, pausesMs: number[], signal: AbortSignal): Promise<Value> {
  for (const pause of pausesMs) {
    try {
      return await attempt();
    } catch (error) {
      await sleep(pause, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
  return attempt();
}

async function obtain(
  connection: Connection,
  last: Credential | undefined,
  withTerminal: WithTerminal,
  signal: AbortSignal,
): Promise<Credential> {
  const { server, user } = connection;
  // kubectl sends no credentials in the clear.
  if (server.startsWith('http:')) return { tls: {} };

  const stored = await storedCredential(connection, last);
  if (user['auth-provider'] && !stored.authorization) {
    const { oidcToken } = await import('./oidc.ts');
    return { ...stored, ...(await oidcToken(connection, signal)) };
  }
  const { exec } = user;
  if (!exec || stored.authorization || stored.tls.cert) return stored;
  const { runExecPlugin } = await import('./exec-plugin.ts');
  return withTerminal(() => runExecPlugin(exec, connection, stored, signal));
}
