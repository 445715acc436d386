import { apiGroupOf, type ObjectRef } from '../../model/object.ts';
import type { Resource } from '../../model/resource.ts';

const shortNames = new Map(
  Object.entries({
    CertificateSigningRequest: ['csr'],
    ConfigMap: ['cm'],
    CronJob: ['cj'],
    CustomResourceDefinition: ['crd', 'crds'],
    DaemonSet: ['ds'],
    Deployment: ['deploy'],
    Endpoints: ['ep'],
    HorizontalPodAutoscaler: ['hpa'],
    Ingress: ['ing'],
    LimitRange: ['limits'],
    Namespace: ['ns'],
    NetworkPolicy: ['netpol'],
    Node: ['no'],
    PersistentVolume: ['pv'],
    PersistentVolumeClaim: ['pvc'],
    Pod: ['po'],
    PodDisruptionBudget: ['pdb'],
    PriorityClass: ['pc'],
    ReplicaSet: ['rs'],
    ReplicationController: ['rc'],
    ResourceQuota: ['quota'],
    Service: ['svc'],
    ServiceAccount: ['sa'],
    StatefulSet: ['sts'],
    StorageClass: ['sc'],
  }),
);

/** The types that `kubectl get all` lists. Job is listed too, but has no short name. */
const shortNamesInCategoryAll = ['po', 'rc', 'svc', 'ds', 'deploy', 'rs', 'sts', 'hpa', 'cj'];

const clusterScopedKinds = new Set([
  'APIService',
  'CertificateSigningRequest',
  'ClusterRole',
  'ClusterRoleBinding',
  'CSIDriver',
  'CustomResourceDefinition',
  'FlowSchema',
  'GatewayClass',
  'IngressClass',
  'MutatingWebhookConfiguration',
  'Namespace',
  'Node',
  'PersistentVolume',
  'PriorityClass',
  'PriorityLevelConfiguration',
  'RuntimeClass',
  'StorageClass',
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
  'ValidatingWebhookConfiguration',
  'VolumeSnapshotClass',
]);

/** Whether Kubernetes itself defines the kind as cluster-scoped. For other kinds only a cluster can tell. */
export function isKnownClusterScoped({ apiVersion, kind }: ObjectRef): boolean {
  return isInBuiltInGroup(apiVersion) && clusterScopedKinds.has(kind);
}

function isInBuiltInGroup(apiVersion: string): boolean {
  return /^[^.]*$|\.k8s\.io$/.test(apiGroupOf(apiVersion));
}

/** Guesses the plural, short names and categories of a manifest's kind, because there is no cluster to ask. */
export function guessResource({ apiVersion, kind }: ObjectRef): Resource {
  const singular = kind.toLowerCase();
  const isBuiltIn = isInBuiltInGroup(apiVersion);
  const names = (isBuiltIn && shortNames.get(kind)) || [];
  const isInCategoryAll = names.some((name) => shortNamesInCategoryAll.includes(name)) || (isBuiltIn && kind === 'Job');
  return {
    apiVersion,
    kind,
    singular,
    plural: pluralOf(singular),
    shortNames: names,
    categories: isInCategoryAll ? ['all'] : [],
    namespaced: true,
    verbs: [],
  };
}

function pluralOf(singular: string): string {
  if (singular === 'endpoints') return singular;
  if (/(s|x|z|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}
