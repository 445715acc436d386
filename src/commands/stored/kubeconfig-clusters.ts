import { Cluster } from '../../cluster/cluster.ts';
import type { ClusterFactory } from '../../cluster/cluster-factory.ts';
import type { ClusterAddress } from '../../history/format.ts';

/** Finds the context of this machine's kubeconfig for a cluster that a plan or a journal records. It sends no request. */
export function kubeconfigClusters(factory: ClusterFactory) {
  // A kubeconfig can have hundreds of contexts, so they are loaded at the first search, and only once.
  let loaded: Cluster[] | undefined;
  function all(): Cluster[] {
    loaded ??= factory.contextNames.map((name) => factory.forContext(name)).filter((one) => one instanceof Cluster);
    return loaded;
  }
  const findByName = ({ context }: ClusterAddress) => all().find((cluster) => cluster.context === context);
  const findByNameAndAddress = ({ context, server }: ClusterAddress) =>
    all().find((cluster) => cluster.context === context && cluster.connection.server === server);
  return {
    findByName,
    findByNameAndAddress,
    /** Of several contexts with the address, one that also has the recorded name is preferred. */
    findAtAddress: (address: ClusterAddress) =>
      findByNameAndAddress(address) ?? all().find(({ connection }) => connection.server === address.server),
  };
}
