/** Journals and Leases in a cluster: each code, with the details that its message needs. */
export interface ClusterStoreCodes {
  'history-not-stored': { namespace: string; cause: string };
  'lease-lost': { namespace: string; cause: string };
  'run-not-in-cluster-history': { namespace: string; cause: string };
}
