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
import { findProgram, spawnArguments } from './find-program.ts';
import type { ExecEntry } from './kubeconfig.ts';
import { checkPluginPolicy } from './kuberc.ts';
import type { Credential } from './stored-credential.ts';

/** A plugin written in Go prints this expiration time when it has not set one. */
const GO_ZERO_TIME = Date.parse('0001-01-01T00:00:00Z');

/** Interactive plugins run one at a time, because the plugins of all clusters read from the same terminal. */
const runOneAtATime = pLimit(1);

interface ExecCredential {
  apiVersion?: string;
  status?: { token?: string; clientCertificateData?: string; clientKeyData?: string; expirationTimestamp?: string };
}

/**
 * Runs a credential plugin as kubectl does. We do not use @kubernetes/client-node for this, because it hides the
 * plugin's stderr, and gives the plugin neither stdin nor KUBERNETES_EXEC_INFO.
 */
export async function runExecPlugin(
  exec: ExecEntry,
  connection: Connection,
  stored: Credential,
  signal: AbortSignal,
): Promise<Credential> {
  const pluginError = (cause: string, hint?: string) =>
    new RunError(`the credential plugin ${exec.command} ${cause}`, ...(hint?.trim().split('\n') ?? []));
  const { isNonInteractive: unattended, kuberc } = connection.options;
  if (!exec.command) throw new RunError("the kubeconfig's exec entry has no command", 'Check the kubeconfig.');
  checkPluginPolicy(exec.command, kuberc);
  // We find the program ourselves, because `spawn` would search the PATH from `exec.env`, and kubectl does not.
  const program = findProgram(exec.command);
  if (!program) {
    const fileExists = existsSync(exec.command) && path.isAbsolute(exec.command);
    throw pluginError(fileExists ? 'is not executable' : 'was not found', exec.installHint);
  }
  const interactive = !unattended && exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw pluginError(
      'needs a terminal',
      'The kubeconfig sets its interactiveMode to Always. Run the command in a terminal.',
    );
  }

  const execInfo = {
    kind: 'ExecCredential',
    apiVersion: exec.apiVersion,
    spec: { cluster: exec.provideClusterInfo ? clusterInfoForPlugin(connection, stored) : undefined, interactive },
  };
  const args = (exec.args ?? []).map((arg) => arg ?? '');
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify(execInfo),
  };

  async function run(file: string): Promise<[Buffer, (number | null)[]]> {
    signal.throwIfAborted();
    const { command, args: words, shell } = spawnArguments(file, args);
    const child = spawn(command, words, {
      shell,
      argv0: shell ? undefined : exec.command,
      env,
      signal,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', unattended ? 'ignore' : 'inherit'],
    });
    return Promise.all([buffer(child.stdout), once(child, 'close')]);
  }
  const [output, [status]] = await (interactive ? runOneAtATime(run, program) : run(program)).catch((error) => {
    throw pluginError(`did not run: ${errorMessage(error)}`);
  });
  if (status !== 0) throw pluginError(status === null ? 'was killed' : `failed with exit code ${status}`);

  const execCredential = parseExecCredential(output);
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = execCredential?.status ?? {};
  if (!token && !(cert && key)) throw pluginError('printed no ExecCredential with a token or a certificate');
  if (execCredential?.apiVersion !== exec.apiVersion) {
    throw pluginError(`answered with ${execCredential?.apiVersion}, but the kubeconfig expects ${exec.apiVersion}`);
  }
  const expiresAt = expirationTimestamp ? Date.parse(expirationTimestamp) : GO_ZERO_TIME;
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    tls: { ...stored.tls, cert, key },
    expiresAt: expiresAt === GO_ZERO_TIME ? Number.POSITIVE_INFINITY : expiresAt,
  };
}

/** Like kubectl, this function accepts YAML as well as JSON. */
function parseExecCredential(output: Buffer): ExecCredential | undefined {
  try {
    const text = decodeText(output, 'the output');
    return (tryParseJson(text) ?? parseYaml(text)) as ExecCredential;
  } catch {
    return undefined;
  }
}

function clusterInfoForPlugin({ cluster }: Connection, stored: Credential): object {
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
