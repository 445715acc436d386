import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiOf } from './api.js';
import { start, stop } from './lifetime.js';
import { kubeconfigFor } from './workspace.js';

const START_TIMEOUT_MS = 90_000;

/**
 * Starts etcd and kube-apiserver on free loopback ports, with their files in `folder`. The user `admin` bypasses
 * flow control; `engineer` is an ordinary user bound to cluster-admin; `limited` has no rights.
 */
export async function startControlPlane({
  binaries,
  folder,
  apiServer = path.join(binaries, 'kube-apiserver'),
  flags = [],
}) {
  mkdirSync(folder, { recursive: true });
  const file = (name) => path.join(folder, name);
  const [etcdPort, peerPort, port] = await freePorts(3);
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
    start(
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
    start(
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
  await untilReady(plane, processes, file('log'));
  await apiOf(plane)('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata: { name: 'engineer' },
    roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'User', name: 'engineer' }],
  });
  return { ...plane, stop: () => Promise.all(processes.map(stop)) };
}

/**
 * Also starts kube-controller-manager. `controllers` is its `--controllers`, where `*` means the default ones. There
 * is no scheduler and no kubelet, so pods stay Pending.
 */
export async function startControlPlaneWithControllers({ binaries, folder, controllers = '*' }) {
  const plane = await startControlPlane({ binaries, folder });
  const kubeconfig = path.join(folder, 'controller-manager.kubeconfig');
  writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(plane, { user: { token: plane.tokens.admin } })));
  const log = openSync(path.join(folder, 'log'), 'a');
  const manager = start(
    path.join(binaries, 'kube-controller-manager'),
    [
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${controllers}`,
      `--root-ca-file=${plane.ca}`,
      `--service-account-private-key-file=${path.join(folder, 'accounts.key')}`,
      '--leader-elect=false',
      '--secure-port=0',
      // Many tests share one manager. With the default of 20 they would wait for each other.
      '--kube-api-qps=200',
      '--kube-api-burst=300',
    ],
    { stdio: ['ignore', log, log] },
  );
  return { ...plane, stop: () => Promise.all([stop(manager), plane.stop()]) };
}

/** The server answers other requests before its RBAC roles exist. */
async function untilReady(plane, processes, log) {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline && processes.every((child) => child.pid && child.exitCode === null)) {
    try {
      return await apiOf(plane)('GET', '/readyz');
    } catch {
      await sleep(200);
    }
  }
  throw new Error(`the control plane did not start:\n${readFileSync(log, 'utf8').slice(-2000)}`);
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
