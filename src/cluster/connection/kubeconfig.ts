import { readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../io/read-text.ts';
import { isRecord } from '../../model/object.ts';
import { RunError, systemErrorCode } from '../../util/errors.ts';
import { parseDocumentsLazily, pathInKubeFolder, unreadableConfigError } from './config-file.ts';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  'disable-compression'?: boolean;
  extensions?: { name: string; extension: unknown }[];
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  username?: string;
  password?: string;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
  exec?: ExecEntry;
  'auth-provider'?: { name: string; config?: Record<string, string> };
}

export interface ExecEntry {
  apiVersion: string;
  command: string;
  args?: (string | null)[] | null;
  env?: { name: string; value?: string | null }[] | null;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  provideClusterInfo?: boolean;
  installHint?: string;
}

export interface ContextEntry {
  cluster?: string;
  user?: string;
  namespace?: string;
}

export interface Kubeconfig {
  /** The kubeconfig files that we tried to read, including those that do not exist. */
  files: string[];
  currentContext?: string;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
  contexts: Map<string, ContextEntry>;
}

/**
 * Merges kubeconfig files as kubectl does: the first file to set a name or the current context wins.
 * We do not use the loader of @kubernetes/client-node. It lets the last file win and drops some fields, so it could
 * choose another cluster or user than kubectl does.
 */
export function loadKubeconfig(explicitFile?: string): Kubeconfig {
  const filesFromEnvironment = process.env.KUBECONFIG
    ? process.env.KUBECONFIG.split(path.delimiter).filter(Boolean)
    : undefined;
  const files = explicitFile ? [explicitFile] : (filesFromEnvironment ?? [pathInKubeFolder('config')]);
  const config: Kubeconfig = { files, clusters: new Map(), users: new Map(), contexts: new Map() };

  for (const file of files) {
    const content = readKubeconfigFile(file, explicitFile !== undefined);
    config.currentContext ||= content['current-context'] ? String(content['current-context']) : undefined;
    addEntries(config.clusters, content.clusters, 'cluster', file);
    addEntries(config.users, content.users, 'user', file);
    addEntries(config.contexts, content.contexts, 'context', file);
  }
  return config;
}

function readKubeconfigFile(file: string, isRequired: boolean): Record<string, unknown> {
  let content: unknown;
  try {
    content = parseDocumentsLazily(decodeText(readFileSync(file), 'the file')).next().value ?? {};
  } catch (error) {
    if (systemErrorCode(error) === 'ENOENT' && !isRequired) return {};
    throw unreadableConfigError('kubeconfig', file, error);
  }
  if (!isRecord(content))
    throw new RunError(`${file} is not a kubeconfig`, 'Check --kubeconfig and the KUBECONFIG variable.');
  return content;
}

function addEntries(
  merged: Map<string, object>,
  list: unknown,
  kind: 'cluster' | 'user' | 'context',
  file: string,
): void {
  const names = new Set<string>();
  for (const item of Array.isArray(list) ? list.filter(isRecord) : []) {
    const name = String(item.name ?? '');
    if (names.has(name))
      throw new RunError(`the kubeconfig ${file} has two ${kind}s named "${name}"`, 'Remove or rename one of them.');
    names.add(name);
    const entry = item[kind];
    const fieldWithWrongType = Object.entries(isRecord(entry) ? entry : {}).find(
      ([key, value]) => value !== null && !hasExpectedType(key, value),
    );
    if (fieldWithWrongType) {
      throw new RunError(
        `in the kubeconfig ${file}, the field ${fieldWithWrongType[0]} of the ${kind} "${name}" has the wrong type`,
        expectedTypeHint(fieldWithWrongType[0]),
      );
    }
    if (!merged.has(name)) merged.set(name, isRecord(entry) ? withAbsolutePaths(entry, path.dirname(file)) : {});
  }
}

/**
 * kubectl rejects fields of the wrong type, and so must we. Otherwise `insecure-skip-tls-verify: "false"` would turn
 * off TLS verification, and `as: no`, which YAML reads as false, would turn off impersonation.
 */
function hasExpectedType(key: string, value: unknown): boolean {
  if (key === 'insecure-skip-tls-verify' || key === 'disable-compression') return typeof value === 'boolean';
  if (key === 'as-groups') return Array.isArray(value);
  if (key === 'exec') return isExecEntry(value);
  const stringFields =
    /^(server|tls-server-name|proxy-url|token|tokenFile|username|password|as|as-uid|cluster|user|namespace|(certificate|client)-.*)$/;
  return typeof value === 'string' || !stringFields.test(key);
}

/** Says which type `hasExpectedType` requires for a field, and how to write it. */
function expectedTypeHint(key: string): string {
  if (hasExpectedType(key, true)) return 'It must be a boolean. Write true or false without quotes.';
  if (key === 'as-groups') return 'It must be a list, such as [developers, testers].';
  if (key === 'exec') {
    return 'It must be a map with a command, a list of args and a list of env names and values. Put quotes around each string value.';
  }
  return 'It must be a string. Put quotes around the value.';
}

/** Arguments must be strings. YAML reads an unquoted 0123 as an octal number, so the plugin would receive 83. */
function isExecEntry(exec: unknown): boolean {
  if (!isRecord(exec)) return false;
  const [args, env] = [exec.args ?? [], exec.env ?? []];
  if (!Array.isArray(args) || !Array.isArray(env) || !env.every(isRecord)) return false;
  const values = [exec.command, ...args, ...env.flatMap(({ name, value }) => [name, value])];
  return values.every((value) => typeof (value ?? '') === 'string');
}

function withAbsolutePaths(entry: Record<string, unknown>, folder: string): object {
  for (const key of ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile']) {
    if (entry[key]) entry[key] = path.resolve(folder, String(entry[key]));
  }
  const { exec } = entry;
  // A command without a folder stays as it is, because it is searched for in PATH later.
  if (isRecord(exec) && typeof exec.command === 'string' && path.basename(exec.command) !== exec.command) {
    exec.command = path.resolve(folder, exec.command);
  }
  return entry;
}
