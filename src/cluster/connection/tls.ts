import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { errorMessage, RunError } from '../../util/errors.ts';
import type { Credential } from './stored-credential.ts';

/** Where Debian, Red Hat, SUSE and Alpine keep the system's authorities. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

type Settings = Credential['tls'];

/** How to tell that `host` is the API server, and what to show it. */
export function serverTls(host: string, settings: Settings, verifies: boolean): tls.ConnectionOptions {
  const { ca, servername = host } = settings;
  const authorities = ca?.length ? ca : verifies ? systemAuthorities() : [];
  return tlsOptions({ ...settings, ca: authorities }, [servername], verifies);
}

/** kubectl treats an https proxy as it treats the server. One that the system trusts by its own name passes too. */
export function proxyTls(host: string, settings: Settings, verifies: boolean): tls.ConnectionOptions {
  const { ca = [], servername = host } = settings;
  return tlsOptions({ ...settings, ca: [ca, systemAuthorities()].flat() }, [servername, host], verifies);
}

function tlsOptions(
  { ca, cert, key }: Settings,
  names: [string, ...string[]],
  verifies: boolean,
): tls.ConnectionOptions {
  try {
    return {
      // Like Go, trust an intermediate certificate that is given as the authority.
      secureContext: tls.createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
      rejectUnauthorized: verifies,
      servername: isIP(names[0]) ? '' : names[0],
      checkServerIdentity(_host, certificate) {
        const mismatches = names.map((name) => mismatch(name, certificate));
        return mismatches.includes(undefined) ? undefined : mismatches[0];
      },
    };
  } catch (error) {
    throw new RunError(
      `cannot use the certificates: ${errorMessage(error)}`,
      'Check the authority, and the client certificate and key.',
    );
  }
}

function mismatch(name: string, certificate: tls.PeerCertificate): Error | undefined {
  // Node's own check matches no IPv6 address in 22.23.0, 24.17 and some later releases.
  if (isIP(name) && new X509Certificate(certificate.raw).checkIP(name)) return undefined;
  return tls.checkServerIdentity(name, certificate);
}

/** kubectl trusts the system's store. On macOS and Windows, Node can read it only from 22.15. */
function systemAuthorities(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const stores = getCACertificates
    ? [...getCACertificates('default'), ...getCACertificates('system')]
    : tls.rootCertificates;
  const { SSL_CERT_FILE = '', NODE_EXTRA_CA_CERTS = '', SSL_CERT_DIR = '' } = process.env;
  const inFolders = SSL_CERT_DIR.split(path.delimiter).flatMap((folder) =>
    orNone(() => readdirSync(folder).map((name) => path.join(folder, name))),
  );
  const files = [BUNDLES.find(existsSync) ?? '', SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...inFolders];
  return [...new Set([...stores, ...files.flatMap((file) => orNone(() => [readFileSync(file, 'utf8')]))])];
}

/** Like Go, pass over a place that cannot be read. If it mattered, the handshake fails. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
