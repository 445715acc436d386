import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import pLimit from 'p-limit';
import { tryParseJson } from '../../formats/json.ts';
import { parseYaml } from '../../formats/yaml.ts';
import { decodeText } from '../../io/read-text.ts';
import { errorMessage, RunError } from '../../util/errors.ts';
import type { Connection } from './connection.ts';
import { findProgram } from './find-program.ts';
import type { ExecEntry } from './kubeconfig.ts';
import { checkPluginPolicy } from './kuberc.ts';
import type { Credential } from './stored-credential.ts';

/** What a plugin written in Go prints for a time that it never set. */
const ZERO_TIME = Date.parse('0001-01-01T00:00:00Z');

/** The process has one keyboard, whatever the number of its clusters. */
const withKeyboard = pLimit(1);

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
  const { unattended, kuberc } = connection.options;
  if (!exec.command) throw new RunError("the kubeconfig's exec entry has no command", 'Check the kubeconfig.');
  checkPluginPolicy(exec.command, kuberc);
  // Node would search the PATH that `exec.env` sets.
  const program = findProgram(exec.command);
  if (!program)
    throw failure(
      existsSync(exec.command) && path.isAbsolute(exec.command) ? 'is not executable' : 'was not found',
      exec.installHint,
    );
  const interactive = !unattended && exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw failure('needs a terminal', 'Its interactiveMode is Always.');
  }

  const info = {
    kind: 'ExecCredential',
    apiVersion: exec.apiVersion,
    spec: { cluster: exec.provideClusterInfo ? clusterInfo(connection, stored) : undefined, interactive },
  };
  const args = (exec.args ?? []).map((arg) => arg ?? '');
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify(info),
  };

  async function run(file: string): Promise<[Buffer, (number | null)[]]> {
    signal.throwIfAborted();
    const child = spawn(file, args, {
      argv0: exec.command,
      env,
      signal,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', unattended ? 'ignore' : 'inherit'],
    });
    return Promise.all([buffer(child.stdout), once(child, 'close')]);
  }
  const [output, [status]] = await (interactive ? withKeyboard(run, program) : run(program)).catch((error) => {
    throw failure(`did not run: ${errorMessage(error)}`);
  });
  if (status !== 0) throw failure(status === null ? 'was killed' : `failed with exit code ${status}`);

  const reply = parseReply(output);
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = reply?.status ?? {};
  if (!token && !(cert && key)) throw failure('printed no ExecCredential with a token or a certificate');
  if (reply?.apiVersion !== exec.apiVersion) {
    throw failure(`answered with ${reply?.apiVersion}, not ${exec.apiVersion}`);
  }
  const expires = expirationTimestamp ? Date.parse(expirationTimestamp) : ZERO_TIME;
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    tls: { ...stored.tls, cert, key },
    expires: expires === ZERO_TIME ? Number.POSITIVE_INFINITY : expires,
  };
}

/** kubectl takes YAML too. */
function parseReply(output: Buffer): ExecCredential | undefined {
  try {
    const text = decodeText(output, 'the output');
    return (tryParseJson(text) ?? parseYaml(text)) as ExecCredential;
  } catch {
    return undefined;
  }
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
