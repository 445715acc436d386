import http from 'node:http';
import https from 'node:https';
import type tls from 'node:tls';
import { createGunzip } from 'node:zlib';
import { version } from '../util/version.ts';
import type { Connection } from './connection/connection.ts';
import type { UserEntry } from './connection/kubeconfig.ts';
import { createProxyAgent, hostOf, proxyFor } from './connection/proxy.ts';
import type { Credential } from './connection/stored-credential.ts';
import { tlsOptionsForProxy, tlsOptionsForServer } from './connection/tls.ts';

/**
 * If a host name has several IP addresses, Node gives up on each one after 250 ms, whereas kubectl keeps waiting.
 * This longer timeout leaves time to resend a lost packet.
 */
const CONNECT_TIMEOUT_PER_ADDRESS_MS = 2000;

export interface HttpRequest {
  method: 'GET' | 'PATCH' | 'POST' | 'DELETE';
  /** The escaped URL path, including the query string. */
  path: string;
  accept: string;
  ifNoneMatch?: string;
  body?: string;
  /** A `total` timeout limits the whole request. An `idle` timeout restarts whenever data arrives. 0 means no timeout. */
  timeout: { ms: number; kind: 'total' | 'idle' };
}

export interface HttpResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** A connection pool, with the address and the TLS options for its connections. */
type ConnectionPool = https.RequestOptions & tls.ConnectionOptions & { agent: http.Agent };

/** Sends HTTP requests over a pool of keep-alive connections. It does not retry. */
export class Transport {
  readonly #connection: Connection;
  readonly #url: URL;
  readonly #headers: http.OutgoingHttpHeaders;
  /** Each client certificate has its own pool, because a renewed certificate needs new TLS connections. */
  readonly #poolsByCertificate = new Map<string, Promise<ConnectionPool>>();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#url = new URL(connection.server);
    this.#headers = {
      'user-agent': `kubectl-annotate-where/${version}`,
      ...(connection.cluster['disable-compression'] ? {} : { 'accept-encoding': 'gzip' }),
      ...impersonationHeaders(connection.user),
    };
  }

  async send(
    { method, path, accept, ifNoneMatch, body, timeout }: HttpRequest,
    credential: Credential,
  ): Promise<HttpResponse> {
    const pool = await this.#poolFor(credential);
    const headers: http.OutgoingHttpHeaders = { accept, ...this.#headers };
    if (credential.authorization) headers.authorization = credential.authorization;
    if (ifNoneMatch) headers['if-none-match'] = ifNoneMatch;
    if (body !== undefined)
      headers['content-type'] = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    // Node sends the body of a DELETE without saying how long it is.
    if (body !== undefined) headers['content-length'] = Buffer.byteLength(body);

    let timer: NodeJS.Timeout | undefined;
    return new Promise<HttpResponse>((resolve, reject) => {
      const request = (this.#url.protocol === 'https:' ? https : http).request({
        method,
        path: this.#url.pathname.replace(/\/$/, '') + path,
        headers,
        ...pool,
      });
      if (timeout.ms > 0) {
        timer = setTimeout(() => {
          reject(Object.assign(new Error(`no answer within ${timeout.ms / 1000}s`), { code: 'ETIMEDOUT' }));
          request.destroy();
        }, timeout.ms);
      }

      request.on('error', reject).on('response', (response) => {
        const chunks: Buffer[] = [];
        // A proxy may label even an answer that never has a body, and an empty body is not valid gzip.
        const hasBody = response.statusCode !== 204 && response.statusCode !== 304;
        const isGzip = hasBody && response.headers['content-encoding'] === 'gzip';
        const content = isGzip ? response.pipe(createGunzip({ chunkSize: 1 << 17 })) : response;
        response.on('error', reject);
        content.on('error', reject).on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          if (timeout.kind === 'idle') timer?.refresh();
        });
        content.on('end', () => {
          resolve({
            status: response.statusCode ?? 0,
            headers: response.headers,
            text: Buffer.concat(chunks).toString(),
          });
        });
      });
      request.end(body);
    }).finally(() => clearTimeout(timer));
  }

  #poolFor(credential: Credential): Promise<ConnectionPool> {
    const certificate = String(credential.tls.cert);
    const pool = this.#poolsByCertificate.get(certificate) ?? this.#createPool(credential);
    this.#poolsByCertificate.set(certificate, pool);
    return pool;
  }

  async #createPool(credential: Credential): Promise<ConnectionPool> {
    const url = this.#url;
    const isHttps = url.protocol === 'https:';
    const { cluster, options } = this.#connection;
    const verifiesCertificate = !isHttps || !cluster['insecure-skip-tls-verify'];
    // With a short --request-timeout, one IP address may use only half of the time, so that the next one can be tried.
    const timeoutPerAddressMs = Math.min(
      CONNECT_TIMEOUT_PER_ADDRESS_MS,
      Math.ceil((options.requestTimeoutMs || Number.POSITIVE_INFINITY) / 2),
    );
    const agentOptions = { keepAlive: true, maxFreeSockets: 1024, autoSelectFamilyAttemptTimeout: timeoutPerAddressMs };

    const proxy = proxyFor(url, cluster['proxy-url'], process.env);
    const proxyTlsSettings =
      proxy?.protocol === 'https:' ? tlsOptionsForProxy(hostOf(proxy), credential.tls, verifiesCertificate) : {};
    const agent = proxy
      ? await createProxyAgent(proxy, url, { ...agentOptions, ...proxyTlsSettings })
      : new (isHttps ? https : http).Agent(agentOptions);
    const pool = { agent, hostname: hostOf(url), port: Number(url.port) || (isHttps ? 443 : 80) };
    return isHttps ? { ...pool, ...tlsOptionsForServer(hostOf(url), credential.tls, verifiesCertificate) } : pool;
  }
}

function impersonationHeaders(user: UserEntry): http.OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const headers: [string, string | string[] | undefined][] = [
    ['user', user.as],
    ['uid', user['as-uid']],
    ['group', user['as-groups']],
    ...extras.map(([key, values]): [string, string[]] => [`extra-${encodeURIComponent(key)}`, values]),
  ];
  // Node encodes header values as Latin-1, but the server decodes them as UTF-8.
  const toUtf8Bytes = (value: string) => Buffer.from(String(value)).toString('latin1');
  return Object.fromEntries(
    headers.flatMap(([name, value]) =>
      value?.length ? [[`impersonate-${name}`, [value].flat().map(toUtf8Bytes)]] : [],
    ),
  );
}
