import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { didYouMean } from '../../text/wording.ts';
import { RunError } from '../../util/errors.ts';
import { type ClusterEntry, type Kubeconfig, loadKubeconfig, type UserEntry } from './kubeconfig.ts';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** kubectl's connection flags. Flags that override kubeconfig fields are in `cluster` and `user`, under those fields' names. */
export interface ConnectionOptions {
  kubeconfig?: string;
  kuberc?: string;
  cacheDir?: string;
  context?: string;
  clusterName?: string;
  userName?: string;
  cluster: ClusterEntry;
  user: UserEntry;
  /** The value of `--request-timeout`. 0 means no timeout. */
  requestTimeoutMs?: number;
  /** True if a credential plugin must not prompt or print to the terminal, as during shell completion. */
  isNonInteractive?: boolean;
}

/** The server to connect to and the user to connect as, after the flags were merged with the kubeconfig. */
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
  const context = contextName === undefined ? {} : requireKubeconfigEntry(config.contexts, contextName, 'context');
  const storedCluster = chooseKubeconfigEntry(config.clusters, options.clusterName, context.cluster, 'cluster');
  const storedUser = chooseKubeconfigEntry(config.users, options.userName, context.user, 'user');

  const podAccount = readPodServiceAccount();
  // kubectl also uses the pod's service account when a context names a cluster that is not in the kubeconfig.
  // We do not, because that would edit the wrong cluster.
  const isClusterConfigured = storedCluster.server || options.cluster.server || context.cluster;
  const inCluster = isClusterConfigured || storedUser.as ? undefined : podAccount;
  const cluster = overrideCluster(inCluster?.cluster ?? storedCluster, options.cluster);
  const user = overrideUser(inCluster?.user ?? storedUser, options.user, inCluster !== undefined);
  if (!cluster.server) throw noServerError(config, contextName);

  const server = normalizeServerUrl(cluster.server);
  if (server.startsWith('https:')) checkCredentials(cluster, user);
  checkImpersonation(user);
  // Inside a pod, kubectl uses the pod's namespace in place of "default", even when there is a kubeconfig.
  const namespace = context.namespace || podAccount?.namespace || 'default';
  return { server, context: contextName, namespace, cluster, user, options };
}

function checkImpersonation(user: UserEntry): void {
  const hasExtraFields = Object.keys(user['as-user-extra'] ?? {}).length > 0;
  if (!user.as && (user['as-groups']?.length || user['as-uid'] || hasExtraFields)) {
    throw new RunError(
      'to impersonate a group, a uid or an extra field, you must also impersonate a user',
      'Add --as.',
    );
  }
}

/** Returns the kubeconfig entry that `--cluster` or `--user` names, or else the entry that the context names. */
function chooseKubeconfigEntry<Entry>(
  entries: Map<string, Entry>,
  nameFromFlag: string | undefined,
  nameFromContext: string | undefined,
  kind: string,
): Partial<Entry> {
  return nameFromFlag === undefined
    ? (entries.get(nameFromContext ?? '') ?? {})
    : requireKubeconfigEntry(entries, nameFromFlag, kind);
}

function requireKubeconfigEntry<Entry>(entries: Map<string, Entry>, name: string, kind: string): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  const contextsHint =
    kind === 'context' && /[,*]/.test(name) ? 'To use several contexts, give --contexts.' : undefined;
  const hint = contextsHint ?? didYouMean(name, entries.keys()) ?? `List them with: kubectl config get-${kind}s`;
  throw new RunError(`the kubeconfig has no ${kind} named "${name}"`, hint);
}

function overrideCluster(stored: ClusterEntry, flags: ClusterEntry): ClusterEntry {
  const cluster = { ...stored };
  if (flags['insecure-skip-tls-verify'] || flags['certificate-authority']) {
    cluster['certificate-authority'] = cluster['certificate-authority-data'] = undefined;
    cluster['insecure-skip-tls-verify'] = false;
  }
  if (flags.server) cluster['tls-server-name'] = undefined;
  return { ...cluster, ...withoutEmptyValues(flags) };
}

function overrideUser(stored: UserEntry, flags: UserEntry, isServiceAccount: boolean): UserEntry {
  const user = { ...stored };
  // As in kubectl, --token overrides the token file of the pod's service account, but not a kubeconfig's tokenFile.
  if (flags.token && isServiceAccount) user.tokenFile = undefined;
  if (flags['client-certificate']) user['client-certificate-data'] = undefined;
  if (flags['client-key']) user['client-key-data'] = undefined;
  return { ...user, ...withoutEmptyValues(flags) };
}

/** As in kubectl, a flag that is false or empty does not override the kubeconfig. */
function withoutEmptyValues<Entry extends object>(flags: Entry): Partial<Entry> {
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value)) as Partial<Entry>;
}

/** Rejects the same conflicting or incomplete credentials that kubectl rejects. */
function checkCredentials(cluster: ClusterEntry, user: UserEntry): void {
  const hasCertificateAuthority = cluster['certificate-authority'] || cluster['certificate-authority-data'];
  const conflicts = {
    'a certificate authority and insecure-skip-tls-verify':
      hasCertificateAuthority && cluster['insecure-skip-tls-verify'],
    'certificate-authority and certificate-authority-data':
      cluster['certificate-authority'] && cluster['certificate-authority-data'],
    'client-certificate and client-certificate-data': user['client-certificate'] && user['client-certificate-data'],
    'a token and a username': (user.token || user.tokenFile) && user.username,
    'exec and auth-provider': user.exec && user['auth-provider'],
  };
  const conflict = Object.entries(conflicts).find(([, isPresent]) => isPresent);
  if (conflict)
    throw new RunError(
      `the connection settings have both ${conflict[0]}`,
      'Remove one of the two from the kubeconfig or the flags.',
    );
  const hasCertificate = user['client-certificate'] || user['client-certificate-data'];
  const hasKey = user['client-key'] || user['client-key-data'];
  if (hasCertificate && !hasKey) {
    throw new RunError('the client certificate has no key', 'Give --client-key, or set client-key in the kubeconfig.');
  }
}

function normalizeServerUrl(server: string): string {
  const text = server.includes('://') ? server : `http://${server}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new RunError("the server's address is not an http or https URL", 'Check --server, or the kubeconfig.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** Returns the in-cluster configuration, if this program runs in a pod that has a service account token. */
function readPodServiceAccount(): { cluster: ClusterEntry; user: UserEntry; namespace?: string } | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  const mountedFile = (name: string) =>
    existsSync(`${SERVICE_ACCOUNT_FOLDER}/${name}`) ? `${SERVICE_ACCOUNT_FOLDER}/${name}` : undefined;
  const tokenFile = host && port && mountedFile('token');
  if (!tokenFile) return undefined;
  const namespaceFile = mountedFile('namespace');
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': mountedFile('ca.crt'),
    },
    user: { tokenFile },
    namespace: POD_NAMESPACE || (namespaceFile && readFileSync(namespaceFile, 'utf8').trim()),
  };
}

function noServerError(config: Kubeconfig, context: string | undefined): RunError {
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
