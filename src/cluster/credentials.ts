import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, RunError } from '../errors.ts';
import type { Connection } from './connection.ts';

const TOKEN_FILE_LIFETIME_MS = 60_000;

export interface Credential {
  authorization?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername'>;
  /** When to get another, in epoch milliseconds. A credential without it is never renewed. */
  expires?: number;
}

/** Lends the terminal to a program that may prompt. */
export type WithTerminal = <Value>(use: () => Promise<Value>) => Promise<Value>;

/** One credential for all requests, renewed once for all of them when it expires or is refused. */
export class Credentials {
  readonly #obtain: () => Promise<Credential>;
  #pending?: Promise<Credential>;
  #current?: Credential;
  /** Set from a 401 until a request gets through, so that a hopeless login is not run for every object. */
  #onProbation = false;

  constructor(connection: Connection, withTerminal: WithTerminal, signal: AbortSignal) {
    this.#obtain = () => obtain(connection, withTerminal, signal);
  }

  get(): Promise<Credential> {
    if (Date.now() >= (this.#current?.expires ?? Number.POSITIVE_INFINITY)) this.#discard();
    this.#pending ??= this.#obtain().then((credential) => (this.#current = credential));
    return this.#pending;
  }

  accepted(credential: Credential): void {
    if (credential === this.#current) this.#onProbation = false;
  }

  /** Returns whether it is worth asking again. */
  refused(credential: Credential): boolean {
    if (credential !== this.#current) return true;
    if (credential.expires === undefined || this.#onProbation) return false;
    this.#onProbation = true;
    this.#discard();
    return true;
  }

  #discard(): void {
    this.#pending = this.#current = undefined;
  }
}

async function obtain(connection: Connection, withTerminal: WithTerminal, signal: AbortSignal): Promise<Credential> {
  const { server, user } = connection;
  // kubectl sends no credentials in the clear.
  if (server.startsWith('http:')) return { tls: {} };

  const stored = await storedCredential(connection);
  if (user['auth-provider'] && !stored.authorization) {
    const { oidcToken } = await import('./oidc.ts');
    return { ...stored, ...(await oidcToken(connection, signal)) };
  }
  const { exec } = user;
  if (!exec || stored.authorization || stored.tls.cert) return stored;
  const { runExecPlugin } = await import('./exec-plugin.ts');
  return withTerminal(() => runExecPlugin(exec, connection, stored, signal));
}

/** What the kubeconfig and the flags hold themselves, read through client-node. */
async function storedCredential({ server, cluster, user }: Connection): Promise<Credential> {
  const request: RequestOptions & { headers: Record<string, string> } = { headers: {} };
  try {
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: 'cluster',
        server,
        skipTLSVerify: false,
        caFile: cluster['certificate-authority'],
        caData: cluster['certificate-authority-data'],
        tlsServerName: cluster['tls-server-name'] || undefined,
      },
      {
        name: 'user',
        token: tokenOf(user),
        certFile: user['client-certificate'],
        certData: user['client-certificate-data'],
        keyFile: user['client-key'],
        keyData: user['client-key-data'],
        username: user.username,
        password: user.password ?? '',
      },
    );
    await config.applyToHTTPSOptions(request);
  } catch (error) {
    throw new RunError(`cannot read the credentials: ${messageOf(error)}`);
  }
  const { ca, cert, key, servername, auth, headers } = request;
  return {
    authorization: auth ? `Basic ${Buffer.from(auth).toString('base64')}` : headers.Authorization,
    tls: { ca, cert, key, servername },
    expires: user.tokenFile ? Date.now() + TOKEN_FILE_LIFETIME_MS : undefined,
  };
}

/** As in kubectl, a token file wins over a token for as long as it can be read. */
function tokenOf({ token, tokenFile }: Connection['user']): string | undefined {
  try {
    const content = tokenFile ? readFileSync(tokenFile, 'utf8').trim() : token;
    if (tokenFile && !content) throw new Error(`${tokenFile} is empty`);
    return content;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}
