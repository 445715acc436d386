import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { codeOf, messageOf, RunError } from '../errors.ts';
import { tryParseJson } from '../json.ts';
import type { Connection } from './connection.ts';
import type { Credential } from './stored-credential.ts';
import type { ExecEntry } from './kubeconfig.ts';

interface ExecCredential {
  apiVersion?: string;
  status?: { token?: string; clientCertificateData?: string; clientKeyData?: string; expirationTimestamp?: string };
}

/** Runs a credential plugin as kubectl does. client-node's runner hides its stderr and gives it no stdin or exec info. */
export async function runExecPlugin(
  exec: ExecEntry,
  connection: Connection,
  stored: Credential,
  signal: AbortSignal,
): Promise<Credential> {
  const failure = (cause: string, hint?: string) =>
    new RunError(`the credential plugin ${exec.command} ${cause}`, ...(hint?.trim().split('\n') ?? []));
  const { unattended } = connection.options;
  const interactive = !unattended && exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw failure('needs a terminal', 'Its interactiveMode is Always.');
  }

  const info = {
    kind: 'ExecCredential',
    apiVersion: exec.apiVersion,
    spec: { cluster: exec.provideClusterInfo ? clusterInfo(connection, stored) : undefined, interactive },
  };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(info),
  };

  let output: string;
  let status: number | null;
  try {
    const child = spawn(exec.command, exec.args ?? [], {
      env,
      signal,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', unattended ? 'ignore' : 'inherit'],
    });
    [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  } catch (error) {
    throw codeOf(error) === 'ENOENT'
      ? failure('was not found', exec.installHint)
      : failure(`did not run: ${messageOf(error)}`);
  }
  if (status !== 0) throw failure(status === null ? 'was killed' : `failed with exit code ${status}`);

  const reply = tryParseJson(output) as ExecCredential | undefined;
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = reply?.status ?? {};
  if (!token && !(cert && key)) throw failure('printed no ExecCredential with a token or a certificate');
  if (reply?.apiVersion !== exec.apiVersion) {
    throw failure(`answered with ${reply?.apiVersion}, not ${exec.apiVersion}`);
  }
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    tls: { ...stored.tls, cert, key },
    expires: expirationTimestamp ? Date.parse(expirationTimestamp) : Number.POSITIVE_INFINITY,
  };
}

function clusterInfo({ cluster }: Connection, stored: Credential): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': (stored.tls.ca as Buffer | undefined)?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'] || undefined,
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension ?? null,
  };
}
