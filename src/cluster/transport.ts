import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import tls from 'node:tls';
import { createGunzip } from 'node:zlib';
import { messageOf, RunError } from '../errors.ts';
import { version } from '../version.ts';
import type { Connection } from './connection.ts';
import type { Credential } from './stored-credential.ts';
import type { UserEntry } from './kubeconfig.ts';
import { hostOf, proxyAgent, proxyFor } from './proxy.ts';

export interface Exchange {
  method: 'GET' | 'PATCH';
  /** Escaped, with its query. */
  path: string;
  accept: string;
  body?: string;
  /** A limit on the whole exchange, or on each silence within it. */
  timeout: { ms: number; of: 'exchange' | 'silence' };
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

type Route = https.RequestOptions & tls.ConnectionOptions & { agent: http.Agent };

/** Single HTTP exchanges over a pool of kept-alive connections. */
export class Transport {
  readonly #connection: Connection;
  readonly #url: URL;
  readonly #headers: http.OutgoingHttpHeaders;
  /** A renewed client certificate needs new connections, so each has its own pool. */
  readonly #routes = new Map<string, Promise<Route>>();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#url = new URL(connection.server);
    this.#headers = {
      'user-agent': `kubectl-annotate-where/${version}`,
      ...(connection.cluster['disable-compression'] ? {} : { 'accept-encoding': 'gzip' }),
      ...impersonationHeaders(connection.user),
    };
  }

  async send({ method, path, accept, body, timeout }: Exchange, credential: Credential): Promise<Reply> {
    const route = await this.#routeFor(credential);
    const headers: http.OutgoingHttpHeaders = { ...this.#headers, accept };
    if (credential.authorization) headers.authorization = credential.authorization;
    if (body !== undefined) headers['content-type'] = 'application/merge-patch+json';

    let timer: NodeJS.Timeout | undefined;
    return new Promise<Reply>((resolve, reject) => {
      const request = (this.#url.protocol === 'https:' ? https : http).request({
        ...route,
        method,
        path: this.#url.pathname.replace(/\/$/, '') + path,
        headers,
      });
      timer = setTimeout(() => {
        reject(Object.assign(new Error(`no answer within ${timeout.ms / 1000}s`), { code: 'ETIMEDOUT' }));
        request.destroy();
      }, timeout.ms);

      request.on('error', reject).on('response', (response) => {
        const chunks: Buffer[] = [];
        const content =
          response.headers['content-encoding'] === 'gzip'
            ? response.pipe(createGunzip({ chunkSize: 1 << 17 }))
            : response;
        response.on('error', reject);
        content.on('error', reject).on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          if (timeout.of === 'silence') timer?.refresh();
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

  #routeFor(credential: Credential): Promise<Route> {
    const certificate = String(credential.tls.cert);
    const route = this.#routes.get(certificate) ?? this.#createRoute(credential);
    this.#routes.set(certificate, route);
    return route;
  }

  async #createRoute(credential: Credential): Promise<Route> {
    const url = this.#url;
    const secure = url.protocol === 'https:';
    const proxy = proxyFor(url, this.#connection.cluster['proxy-url'], process.env);
    const pool = { keepAlive: true, maxFreeSockets: 1024 };
    const agent = proxy ? await proxyAgent(proxy, url, pool) : new (secure ? https : http).Agent(pool);
    const route = { agent, hostname: hostOf(url), port: Number(url.port) || (secure ? 443 : 80) };
    return secure ? { ...route, ...this.#tlsOptions(credential) } : route;
  }

  #tlsOptions({ tls: { ca, cert, key, servername = hostOf(this.#url) } }: Credential): Omit<Route, 'agent'> {
    const verifies = !this.#connection.cluster['insecure-skip-tls-verify'];
    try {
      return {
        // Like Go, trust an intermediate certificate that is given as the authority.
        secureContext: tls.createSecureContext({
          ca: ca ?? (verifies ? systemAuthorities() : []),
          cert,
          key,
          allowPartialTrustChain: true,
        }),
        rejectUnauthorized: verifies,
        servername: isIP(servername) ? '' : servername,
        checkServerIdentity: (_host, certificate) => tls.checkServerIdentity(servername, certificate),
      };
    } catch (error) {
      throw new RunError(
        `cannot use the certificates: ${messageOf(error)}`,
        'Check the authority, and the client certificate and key.',
      );
    }
  }
}

/** kubectl trusts the system's store. Node can read it from 22.15; before that it has only its own list. */
function systemAuthorities(): string[] | undefined {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const stores = getCACertificates && [...getCACertificates('default'), ...getCACertificates('system')];
  const file = process.env.SSL_CERT_FILE;
  return file ? [...(stores ?? tls.rootCertificates), readFileSync(file, 'utf8')] : stores;
}

function impersonationHeaders(user: UserEntry): http.OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const headers: [string, string | string[] | undefined][] = [
    ['user', user.as],
    ['uid', user['as-uid']],
    ['group', user['as-groups']],
    ...extras.map(([key, values]): [string, string[]] => [`extra-${encodeURIComponent(key)}`, values]),
  ];
  // Node sends a header as Latin-1, and the server reads UTF-8.
  const asBytes = (value: string) => Buffer.from(String(value)).toString('latin1');
  return Object.fromEntries(
    headers.flatMap(([name, value]) => (value?.length ? [[`impersonate-${name}`, [value].flat().map(asBytes)]] : [])),
  );
}
