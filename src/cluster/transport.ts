import http from 'node:http';
import https from 'node:https';
import type tls from 'node:tls';
import { createGunzip } from 'node:zlib';
import { version } from '../util/version.ts';
import type { Connection } from './connection/connection.ts';
import type { UserEntry } from './connection/kubeconfig.ts';
import { hostOf, proxyAgent, proxyFor } from './connection/proxy.ts';
import type { Credential } from './connection/stored-credential.ts';
import { proxyTls, serverTls } from './connection/tls.ts';

/** Node drops an address after 250 ms if its name has another, where Go keeps waiting. This outlasts a lost packet. */
const ADDRESS_PATIENCE_MS = 2000;

export interface Exchange {
  method: 'GET' | 'PATCH';
  /** Escaped, with its query. */
  path: string;
  accept: string;
  body?: string;
  /** A limit on the whole exchange, or on each silence within it. 0 is no limit. */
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
    const headers: http.OutgoingHttpHeaders = { accept, ...this.#headers };
    if (credential.authorization) headers.authorization = credential.authorization;
    if (body !== undefined) headers['content-type'] = 'application/merge-patch+json';

    let timer: NodeJS.Timeout | undefined;
    return new Promise<Reply>((resolve, reject) => {
      const request = (this.#url.protocol === 'https:' ? https : http).request({
        method,
        path: this.#url.pathname.replace(/\/$/, '') + path,
        headers,
        ...route,
      });
      if (timeout.ms > 0) {
        timer = setTimeout(() => {
          reject(Object.assign(new Error(`no answer within ${timeout.ms / 1000}s`), { code: 'ETIMEDOUT' }));
          request.destroy();
        }, timeout.ms);
      }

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
    const { cluster, options } = this.#connection;
    const verifies = !secure || !cluster['insecure-skip-tls-verify'];
    // A short --request-timeout must leave time for the next address.
    const patience = Math.min(
      ADDRESS_PATIENCE_MS,
      Math.ceil((options.requestTimeoutMs || Number.POSITIVE_INFINITY) / 2),
    );
    const pool = { keepAlive: true, maxFreeSockets: 1024, autoSelectFamilyAttemptTimeout: patience };

    const proxy = proxyFor(url, cluster['proxy-url'], process.env);
    const toProxy = proxy?.protocol === 'https:' ? proxyTls(hostOf(proxy), credential.tls, verifies) : {};
    const agent = proxy
      ? await proxyAgent(proxy, url, { ...pool, ...toProxy })
      : new (secure ? https : http).Agent(pool);
    const route = { agent, hostname: hostOf(url), port: Number(url.port) || (secure ? 443 : 80) };
    return secure ? { ...route, ...serverTls(hostOf(url), credential.tls, verifies) } : route;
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
  // Node sends a header as Latin-1, and the server reads UTF-8.
  const asBytes = (value: string) => Buffer.from(String(value)).toString('latin1');
  return Object.fromEntries(
    headers.flatMap(([name, value]) => (value?.length ? [[`impersonate-${name}`, [value].flat().map(asBytes)]] : [])),
  );
}
