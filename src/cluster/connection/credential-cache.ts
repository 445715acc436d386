import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from './connection.ts';
import { type Credential, readStoredCredential } from './stored-credential.ts';

const RENEWAL_RETRY_DELAYS_MS = [1000, 4000];
const FIRST_LOGIN_BACKOFF_MS = 30_000;

/** Runs `action` while nothing else writes to the terminal, so that a credential plugin can prompt the user. */
export type WithTerminal = <Value>(action: () => Promise<Value>) => Promise<Value>;

/**
 * Keeps one credential for all requests to a cluster, and renews it when it expires or the server rejects it.
 * If a login fails, or its credential is rejected too, the next login is allowed only after a delay that doubles each
 * time. Otherwise a broken login would run once for every object.
 */
export class CredentialCache {
  readonly #obtainCredential: () => Promise<Credential>;
  readonly #signal: AbortSignal;
  /** The latest login, which may still be running. All requests share its result. */
  #login?: Promise<Credential>;
  #current?: Credential;
  /** The most recent credential, even if it has expired or was rejected. */
  #lastObtained?: Credential;
  #renewAt?: number;
  /** True from a 401 response until the server accepts a credential again. */
  #isRecoveringFrom401 = false;
  #loginBackoffMs = FIRST_LOGIN_BACKOFF_MS;
  #nextLoginAllowedAt = 0;

  constructor(connection: Connection, withTerminal: WithTerminal, signal: AbortSignal) {
    this.#obtainCredential = () => obtainCredential(connection, this.#lastObtained, withTerminal, signal);
    this.#signal = signal;
  }

  get(): Promise<Credential> {
    if (Date.now() >= (this.#renewAt ?? Number.POSITIVE_INFINITY)) this.#discardCredential();
    this.#login ??= this.#logIn();
    return this.#login;
  }

  recordAccepted(credential: Credential): void {
    if (credential !== this.#current) return;
    this.#isRecoveringFrom401 = false;
    this.#loginBackoffMs = FIRST_LOGIN_BACKOFF_MS;
  }

  /** Records a 401 response. Returns true if `get` may now give another credential, so that a retry can succeed. */
  recordRejected(credential: Credential): boolean {
    if (credential !== this.#current) return true;
    const isRenewable = credential.expiresAt !== undefined;
    const isTooEarlyForLogin = this.#isRecoveringFrom401 && Date.now() < this.#nextLoginAllowedAt;
    if (!isRenewable || isTooEarlyForLogin) return false;
    this.#isRecoveringFrom401 = true;
    this.#discardCredential();
    return true;
  }

  async #logIn(): Promise<Credential> {
    try {
      // A failed login is retried only if an earlier login worked. Otherwise its configuration is probably wrong.
      const retryDelaysMs = this.#lastObtained ? RENEWAL_RETRY_DELAYS_MS : [];
      this.#current = this.#lastObtained = await withRetries(this.#obtainCredential, retryDelaysMs, this.#signal);
      return this.#current;
    } finally {
      this.#nextLoginAllowedAt = Date.now() + this.#loginBackoffMs;
      this.#loginBackoffMs *= 2;
      this.#renewAt = this.#current ? this.#current.expiresAt : this.#nextLoginAllowedAt;
    }
  }

  #discardCredential(): void {
    this.#login = this.#current = this.#renewAt = undefined;
  }
}

async function withRetries<Value>(
  attempt: () => Promise<Value>,
  delaysMs: number[],
  signal: AbortSignal,
): Promise<Value> {
  for (const delayMs of delaysMs) {
    try {
      return await attempt();
    } catch (error) {
      await sleep(delayMs, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
  return attempt();
}

async function obtainCredential(
  connection: Connection,
  previous: Credential | undefined,
  withTerminal: WithTerminal,
  signal: AbortSignal,
): Promise<Credential> {
  const { server, user } = connection;
  // Like kubectl, we never send credentials over unencrypted HTTP.
  if (server.startsWith('http:')) return { tls: {} };

  const stored = await readStoredCredential(connection, previous);
  if (user['auth-provider'] && !stored.authorization) {
    const { getOidcToken } = await import('./oidc.ts');
    return { ...stored, ...(await getOidcToken(connection, signal)) };
  }
  const { exec } = user;
  if (!exec || stored.authorization || stored.tls.cert) return stored;
  const { runExecPlugin } = await import('./exec-plugin.ts');
  return withTerminal(() => runExecPlugin(exec, connection, stored, signal));
}
