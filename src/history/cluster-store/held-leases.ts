import type { Cluster } from '../../cluster/cluster.ts';
import { atEndOfCommand } from '../../util/end-of-command.ts';
import { RunError } from '../../util/errors.ts';
import { shortId } from '../format.ts';
import { RunLease } from './lease.ts';
import { leasesIn } from './objects.ts';

interface LeaseRequest {
  lease: RunLease;
  isTaken: Promise<boolean>;
}

/** By run id. An undo holds two Leases: its own, and that of the run which it reverses. */
const requestsByCluster = new WeakMap<Cluster, Map<string, LeaseRequest>>();

/** Takes the Lease of a run until the command ends. Returns false if another process has it. */
export function takeLease(cluster: Cluster, namespace: string, runId: string): Promise<boolean> {
  const requests = requestsByCluster.get(cluster) ?? new Map<string, LeaseRequest>();
  requestsByCluster.set(cluster, requests);
  const earlier = requests.get(runId);
  if (earlier) return earlier.isTaken;

  const lease = new RunLease(leasesIn(cluster, namespace), runId);
  atEndOfCommand(() => lease.release());
  const onWait = (seconds: number) =>
    cluster.note(`The run ${shortId(runId)} has a Lease. Waiting up to ${seconds}s to see if it is still going.`);
  // Discovery fails without a request if the context's kubeconfig entry is invalid.
  const isTaken = cluster.discover().then(() => lease.take(onWait));
  requests.set(runId, { lease, isTaken });
  return isTaken;
}

/** All Leases that this process has asked for in the cluster. It throws unless each of them was taken. */
export async function requireLeases(cluster: Cluster): Promise<RunLease[]> {
  const requests = [...(requestsByCluster.get(cluster) ?? [])];
  for (const [runId, { isTaken }] of requests) {
    if (!(await isTaken)) throw new RunError(`another process has the Lease of the run ${shortId(runId)}`);
  }
  return requests.map(([, { lease }]) => lease);
}
