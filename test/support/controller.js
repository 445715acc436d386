import { existsSync } from 'node:fs';
import path from 'node:path';
import { startControlPlane } from '../../scripts/lib/control-plane.js';
import { openCluster, plane } from './fixtures.js';

/** A cluster with real controllers. It has a server of its own, as they would act on every other test's objects. */
export async function clusterWithControllers(controllers, { local, skip, onTestFinished }) {
  const manager = plane && path.join(plane.binaries, 'kube-controller-manager');
  if (!manager || !existsSync(manager)) skip('there is no kube-controller-manager');
  const own = await startControlPlane({ binaries: plane.binaries, folder: local.path('plane') });
  onTestFinished(own.stop);
  const cluster = await openCluster(own);
  onTestFinished(cluster.close);
  const flags = [`--controllers=${controllers}`, '--leader-elect=false', '--secure-port=0'];
  cluster.start([manager, `--kubeconfig=${cluster.path('direct')}`, ...flags]);
  return cluster;
}
