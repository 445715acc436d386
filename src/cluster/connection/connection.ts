import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { didYouMean } from '../../text/wording.ts';
import { RunError } from '../../util/errors.ts';
import { type ClusterEntry, type Kubeconfig, loadKubeconfig, type UserEntry } from './kubeconfig.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** kubectl's connection flags. Those that override a kubeconfig entry have that entry's form. */
export interface ConnectionOptions {
  kubeconfig?: string;
  kuberc?: string;
  context?: string;
  clusterName?: string;
  userName?: string;
  cluster: ClusterEntry;
  user: UserEntry;
  /** 0 is no limit. */
  requestTimeoutMs?: number;
  /** Keeps a credential plugin away from the terminal. */
  unattended?: boolean;
}

/** Where to connect, and as whom. */
export interface Connection {
  /** The server's URL, with no credentials and no final slash. */
  server: string;
  context?: string;
  namespace: string;
  cluster: ClusterEntry;
  user: UserEntry;
  options: ConnectionOptions;
}

export function resolveConnection(options: ConnectionOptions, config = loadKubeconfig(options.kubeconfig)): Connection {
  const contextName = options.context ?? config.currentContext;
  const context = contextName === undefined ? {} : required(config.contexts, contextName, 'context');
  const storedCluster = pick(config.clusters, options.clusterName, context.cluster, 'cluster');
  const storedUser = pick(config.users, options.userName, context.user, 'user');

  const account = serviceAccount();
  // kubectl also falls back on the account when the context's cluster is missing, which would edit the wrong one.
  const namesCluster = storedCluster.server || options.cluster.server || context.cluster;
  const inCluster = namesCluster || storedUser.as ? undefined : account;
  const cluster = overrideCluster(inCluster?.cluster ?? storedCluster, options.cluster);
  const user = overrideUser(inCluster?.user ?? storedUser, options.user, inCluster !== undefined);
  if (!cluster.server) throw noServer(config, contextName);

  const server = serverUrl(cluster.server);
  if (server.startsWith('https:')) checkCredentials(cluster, user);
  if (
    !user.as &&
    (user['as-groups']?.length || user['as-uid'] || Object.keys(user['as-user-extra'] ?? {}).length > 0)
  ) {
    throw new RunError('a group, uid or extra field can be impersonated only with a user', 'Add --as.');
  }
  // In a pod, kubectl prefers the pod's namespace to "default" even with a kubeconfig.
  const namespace = context.namespace || account?.namespace || 'default';
  return { server, context: contextName, namespace, cluster, user, options };
}

function pick<Entry>(
  entries: Map<string, Entry>,
  flag: string | undefined,
  ofContext: string | undefined,
  kind: string,
): Partial<Entry> {
  return flag === undefined ? (entries.get(ofContext ?? '') ?? {}) : required(entries, flag, kind);
}

function required<Entry>(entries: Map<string, Entry>, name: string, kind: string): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  const several = kind === 'context' && /[,*]/.test(name) ? 'For several, use --contexts.' : undefined;
  const hint = several ?? didYouMean(name, entries.keys()) ?? `List them with: kubectl config get-${kind}s`;
  throw new RunError(`the kubeconfig has no ${kind} named "${name}"`, hint);
}

function overrideCluster(stored: ClusterEntry, flags: ClusterEntry): ClusterEntry {
  const cluster = { ...stored };
  if (flags['insecure-skip-tls-verify'] || flags['certificate-authority']) {
    cluster['certificate-authority'] = cluster['certificate-authority-data'] = undefined;
    cluster['insecure-skip-tls-verify'] = false;
  }
  if (flags.server) cluster['tls-server-name'] = undefined;
  return { ...cluster, ...setValues(flags) };
}

function overrideUser(stored: UserEntry, flags: UserEntry, isAccount: boolean): UserEntry {
  const user = { ...stored };
  // Only the account's own token file gives way to --token; kubectl lets a kubeconfig's win.
  if (flags.token && isAccount) user.tokenFile = undefined;
  if (flags['client-certificate']) user['client-certificate-data'] = undefined;
  if (flags['client-key']) user['client-key-data'] = undefined;
  return { ...user, ...setValues(flags) };
}

/** As in kubectl, a flag that is false overrides nothing. */
function setValues<Entry extends object>(flags: Entry): Partial<Entry> {
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value)) as Partial<Entry>;
}

/** kubectl refuses each of these rather than choose. */
function checkCredentials(cluster: ClusterEntry, user: UserEntry): void {
  const hasAuthority = cluster['certificate-authority'] || cluster['certificate-authority-data'];
  const clashes = {
    'a certificate authority and insecure-skip-tls-verify': hasAuthority && cluster['insecure-skip-tls-verify'],
    'certificate-authority and certificate-authority-data':
      cluster['certificate-authority'] && cluster['certificate-authority-data'],
    'client-certificate and client-certificate-data': user['client-certificate'] && user['client-certificate-data'],
    'a token and a username': (user.token || user.tokenFile) && user.username,
    'exec and auth-provider': user.exec && user['auth-provider'],
  };
  const clash = Object.entries(clashes).find(([, clashing]) => clashing);
  if (clash) throw new RunError(`the connection has both ${clash[0]}`, 'Keep one of them.');
  if (
    (user['client-certificate'] || user['client-certificate-data']) &&
    !(user['client-key'] || user['client-key-data'])
  ) {
    throw new RunError('the client certificate has no key', 'Give --client-key, or set client-key in the kubeconfig.');
  }
}

function serverUrl(server: string): string {
  const text = server.includes('://') ? server : `http://${server}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new RunError("the server's address is not an http or https URL", 'Check --server, or the kubeconfig.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function serviceAccount(): { cluster: ClusterEntry; user: UserEntry; namespace?: string } | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  const mounted = (name: string) =>
    existsSync(`${SERVICE_ACCOUNT}/${name}`) ? `${SERVICE_ACCOUNT}/${name}` : undefined;
  const tokenFile = host && port && mounted('token');
  if (!tokenFile) return undefined;
  const namespaceFile = mounted('namespace');
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': mounted('ca.crt'),
    },
    user: { tokenFile },
    namespace: POD_NAMESPACE || (namespaceFile && readFileSync(namespaceFile, 'utf8').trim()),
  };
}

function noServer(config: Kubeconfig, context: string | undefined): RunError {
  if (context) return new RunError(`the context "${context}" names no cluster with a server`, 'Check the kubeconfig.');
  if (config.contexts.size > 0) {
    return new RunError(
      'the kubeconfig has no current context',
      'Give --context, or run: kubectl config use-context NAME',
    );
  }
  return new RunError(
    `no kubeconfig was found in ${config.files.join(', ')}, and there is no in-cluster service account`,
    'Set KUBECONFIG, or give --kubeconfig or --server. To edit manifests with no cluster, use -f with --local.',
  );
}
