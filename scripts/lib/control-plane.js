import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiOf } from './api.js';
import { startProcess, stopProcess } from './lifetime.js';
import { kubeconfigFor } from './workspace.js';

const START_TIMEOUT_MS = 90_000;

/**
 * Starts etcd and kube-apiserver on free loopback ports, with their files in `folder`. There are three users:
 * `admin` is exempt from API Priority and Fairness, `engineer` is an ordinary user with the cluster-admin role, and
 * `limited` has no permissions.
 */
export async function startControlPlane({
  binaries,
  folder,
  apiServer = path.join(binaries, 'kube-apiserver'),
  flags = [],
}) {
  mkdirSync(folder, { recursive: true });
  const file = (name) => path.join(folder, name);
  const [etcdPort, peerPort, port] = await findFreePorts(3);
  const tokens = { admin: randomUUID(), engineer: randomUUID(), limited: randomUUID() };
  const users = Object.entries(tokens).map(
    ([name, token]) => `${token},${name},${name}${name === 'admin' ? ',system:masters' : ''}\n`,
  );
  writeFileSync(file('tokens.csv'), users.join(''));
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(file('accounts.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));

  const etcd = `http://127.0.0.1:${etcdPort}`;
  const peer = `http://127.0.0.1:${peerPort}`;
  const log = openSync(file('log'), 'a');
  const processes = [
    startProcess(
      path.join(binaries, 'etcd'),
      [
        `--data-dir=${file('etcd')}`,
        `--listen-client-urls=${etcd}`,
        `--advertise-client-urls=${etcd}`,
        `--listen-peer-urls=${peer}`,
        `--initial-advertise-peer-urls=${peer}`,
        `--initial-cluster=default=${peer}`,
        '--unsafe-no-fsync',
      ],
      { stdio: ['ignore', log, log] },
    ),
    startProcess(
      apiServer,
      [
        `--etcd-servers=${etcd}`,
        '--bind-address=127.0.0.1',
        '--advertise-address=127.0.0.1',
        `--secure-port=${port}`,
        '--endpoint-reconciler-type=none',
        `--cert-dir=${folder}`,
        `--token-auth-file=${file('tokens.csv')}`,
        '--authorization-mode=RBAC',
        `--service-account-key-file=${file('accounts.key')}`,
        `--service-account-signing-key-file=${file('accounts.key')}`,
        '--service-account-issuer=https://127.0.0.1',
        '--service-cluster-ip-range=10.0.0.0/16',
        '--disable-admission-plugins=ServiceAccount',
        ...flags,
      ],
      { stdio: ['ignore', log, log] },
    ),
  ];

  const plane = {
    server: `https://127.0.0.1:${port}`,
    ca: file('apiserver.crt'),
    key: file('apiserver.key'),
    tokens,
    binaries,
  };
  await waitUntilReady(plane, processes, file('log'));
  await apiOf(plane)('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata: { name: 'engineer' },
    roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'User', name: 'engineer' }],
  });
  return { ...plane, stop: () => Promise.all(processes.map(stopProcess)) };
}

/**
 * Starts a control plane that includes kube-controller-manager. `controllers` is the value of its `--controllers` flag,
 * where `*` means the default controllers. There is no scheduler and no kubelet, so pods stay Pending.
 */
export async function startControlPlaneWithControllers({ binaries, folder, controllers = '*' }) {
  const plane = await startControlPlane({ binaries, folder });
  const kubeconfig = path.join(folder, 'controller-manager.kubeconfig');
  writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(plane, { user: { token: plane.tokens.admin } })));
  const log = openSync(path.join(folder, 'log'), 'a');
  const manager = startProcess(
    path.join(binaries, 'kube-controller-manager'),
    [
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${controllers}`,
      `--root-ca-file=${plane.ca}`,
      `--service-account-private-key-file=${path.join(folder, 'accounts.key')}`,
      '--leader-elect=false',
      '--secure-port=0',
      // Many tests share one controller manager. At the default of 20 requests per second, they would slow each other down.
      '--kube-api-qps=200',
      '--kube-api-burst=300',
    ],
    { stdio: ['ignore', log, log] },
  );
  return { ...plane, stop: () => Promise.all([stopProcess(manager), plane.stop()]) };
}

/** Polls /readyz, because the API server starts to answer other requests before its default RBAC roles exist. */
async function waitUntilReady(plane, processes, logFile) {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline && processes.every((child) => child.pid && child.exitCode === null)) {
    try {
      return await apiOf(plane)('GET', '/readyz');
    } catch {
      await sleep(200);
    }
  }
  throw new Error(
    `the control plane did not start. The end of its log is:\n${readFileSync(logFile, 'utf8').slice(-2000)}`,
  );
}

async function findFreePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
