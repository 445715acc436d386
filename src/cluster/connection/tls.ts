import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { errorMessage, RunError } from '../../util/errors.ts';
import type { Credential } from './stored-credential.ts';

/** The files in which Debian, Red Hat, SUSE and Alpine keep the system's CA certificates. */
const SYSTEM_CA_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

type TlsSettings = Credential['tls'];

/** The TLS options for the API server: how to verify its certificate, and which client certificate to send. */
export function tlsOptionsForServer(
  host: string,
  settings: TlsSettings,
  verifiesCertificate: boolean,
): tls.ConnectionOptions {
  const { ca, servername = host } = settings;
  const caCertificates = ca?.length ? ca : verifiesCertificate ? systemCaCertificates() : [];
  return buildTlsOptions({ ...settings, ca: caCertificates }, [servername], verifiesCertificate);
}

/**
 * kubectl verifies an https proxy with the TLS settings of the API server. We accept that, and also a proxy whose
 * certificate has the proxy's own host name or is signed by one of the system's CAs.
 */
export function tlsOptionsForProxy(
  host: string,
  settings: TlsSettings,
  verifiesCertificate: boolean,
): tls.ConnectionOptions {
  const { ca = [], servername = host } = settings;
  return buildTlsOptions(
    { ...settings, ca: [ca, systemCaCertificates()].flat() },
    [servername, host],
    verifiesCertificate,
  );
}

function buildTlsOptions(
  { ca, cert, key }: TlsSettings,
  acceptedHostNames: [string, ...string[]],
  verifiesCertificate: boolean,
): tls.ConnectionOptions {
  try {
    return {
      // Like kubectl, we accept an intermediate certificate as the certificate authority.
      secureContext: tls.createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
      rejectUnauthorized: verifiesCertificate,
      servername: isIP(acceptedHostNames[0]) ? '' : acceptedHostNames[0],
      checkServerIdentity(_host, certificate) {
        const errors = acceptedHostNames.map((name) => hostNameError(name, certificate));
        return errors.includes(undefined) ? undefined : errors[0];
      },
    };
  } catch (error) {
    throw new RunError(
      `cannot use the certificates: ${errorMessage(error)}`,
      'Check the certificate authority, and the client certificate and key.',
    );
  }
}

function hostNameError(name: string, certificate: tls.PeerCertificate): Error | undefined {
  const error = tls.checkServerIdentity(name, certificate);
  // An IP address is checked again, because Node 22.23.0, 24.17 and some later releases reject every IPv6 address.
  return error && isIP(name) && new X509Certificate(certificate.raw).checkIP(name) ? undefined : error;
}

/** Returns the system's CA certificates, which kubectl trusts. On macOS and Windows, this needs Node 22.15 or later. */
function systemCaCertificates(): string[] {
  const { SSL_CERT_FILE = '', NODE_EXTRA_CA_CERTS = '', SSL_CERT_DIR = '' } = process.env;
  const filesInCertFolders = SSL_CERT_DIR.split(path.delimiter).flatMap((folder) =>
    emptyOnError(() => readdirSync(folder).map((name) => path.join(folder, name))),
  );
  const files = [SYSTEM_CA_BUNDLES.find(existsSync) ?? '', SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...filesInCertFolders];
  return [
    ...new Set([
      ...certificatesFromNode(),
      ...files.flatMap((file) => emptyOnError(() => [readFileSync(file, 'utf8')])),
    ]),
  ];
}

function certificatesFromNode(): readonly string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  if (!getCACertificates) return tls.rootCertificates;
  // scripts/package/launcher.sh passes --use-openssl-ca only to start faster. That flag takes Node's built-in root
  // certificates out of the default list, so they are added again here.
  const builtIn = process.execArgv.includes('--conditions=release-launcher') ? tls.rootCertificates : [];
  return [...builtIn, ...getCACertificates('default'), ...getCACertificates('system')];
}

/** Like kubectl, we skip a CA file or folder that cannot be read. If it was needed, the TLS handshake fails later. */
function emptyOnError(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
