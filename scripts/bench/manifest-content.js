import yaml from 'js-yaml';

const FILE_COUNT = 1100;
const LIST_BYTES = 15e6;
const FIELD_DESCRIPTION =
  'Selects the pods that the rule applies to. If both are set, a && b must hold, and * stands for any name.\n' +
  'The value is read when the controller starts, and a change takes effect with the next rollout.\n\n' +
  'More info: https://example.com/docs/reference?topic=selectors&version=v1\n';

/** @param {unknown} value */
const toYaml = (value) => yaml.dump(value, { lineWidth: -1, noArrayIndent: true, noRefs: true });

/**
 * The files of a 25 MB GitOps repository, by file name. As in real public repositories, most of the bytes are in CRDs.
 * One file in 50 holds the key `old.io/size` once.
 */
export function generateRepository() {
  /** @type {Map<string, string>} */
  const files = new Map();
  let objects = 0;
  for (let index = 0; index < FILE_COUNT; index++) {
    const documents = index % 50 === 0 ? [objectWithOldKey(index)] : documentsOf(index);
    objects += documents.length;
    files.set(`team-${index % 40}/app-${index}.yaml`, documents.map(toYaml).join('---\n'));
  }
  return { files, objects, oldKeys: FILE_COUNT / 50 };
}

/** A List of 15 MB, as `kubectl get deployments` prints it. @param {'yaml' | 'json'} format */
export function generateList(format) {
  /** @param {number} length */
  function print(length) {
    const items = Array.from({ length }, (_, index) => liveDeployment(`app-${index}`));
    const value = { apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } };
    return format === 'yaml' ? toYaml(value) : `${JSON.stringify(value, null, 4)}\n`;
  }
  const objects = Math.floor(LIST_BYTES / (print(100).length / 100));
  return { text: print(objects), objects };
}

/** @param {number} index */
function documentsOf(index) {
  const name = `app-${index}`;
  if (index % 11 === 1) return [customResourceDefinition(name, index % 110 === 1 ? 85 : 12)];
  const service = { ...minimalObject('v1', 'Service', name), spec: { ports: [{ port: 80 }], selector: { app: name } } };
  const config = {
    ...minimalObject('v1', 'ConfigMap', name),
    data: { 'run.sh': 'cd /data && rm -f *.tmp\n'.repeat(20) },
  };
  return [[deployment(name)], [service], [config, service, deployment(name)]][index % 3];
}

/** @param {number} index */
function objectWithOldKey(index) {
  const name = `app-${index}`;
  const annotations = { 'old.io/size': '8m' };
  const patch = toYaml({ kind: 'Ingress', metadata: { name, annotations } });
  const variants = [
    () => customResourceDefinition(name, 12, annotations),
    () => deployment(name, annotations),
    () => ({
      ...minimalObject('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name),
      spec: { values: { ingress: { annotations } } },
    }),
    () => ({
      ...minimalObject('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name),
      spec: { patches: [{ patch }] },
    }),
  ];
  return variants[(index / 50) % variants.length]();
}

/** @param {string} apiVersion @param {string} kind @param {string} name */
function minimalObject(apiVersion, kind, name, annotations = {}) {
  return {
    apiVersion,
    kind,
    metadata: { annotations: { ...annotations, owner: 'team-0' }, labels: { app: name }, name },
  };
}

/** @param {string} name @param {number} fields */
function customResourceDefinition(name, fields, annotations = {}) {
  /** @param {number[]} widths @returns {object} */
  function schema([width, ...deeper]) {
    if (!width) return { description: FIELD_DESCRIPTION.slice(0, 103), type: 'string' };
    const properties = Array.from({ length: width }, (_, index) => [`field${index}`, schema(deeper)]);
    return {
      description: FIELD_DESCRIPTION,
      properties: Object.fromEntries(properties),
      required: ['field0'],
      type: 'object',
    };
  }
  const version = { name: 'v1', schema: { openAPIV3Schema: schema([fields, 3, 3, 3]) }, served: true, storage: true };
  return {
    ...minimalObject('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${name}.example.com`, annotations),
    spec: { group: 'example.com', names: { kind: 'App', plural: name }, scope: 'Namespaced', versions: [version] },
  };
}

/** @param {string} name */
function deployment(name, podAnnotations = {}) {
  const container = {
    args: ['-c', 'migrate && serve'],
    env: Array.from({ length: 8 }, (_, index) => ({ name: `SETTING_${index}`, value: `value-${index}` })),
    image: `example.com/${name}:1.2.3`,
    name: 'app',
    ports: [{ containerPort: 8080, protocol: 'TCP' }],
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
  };
  const metadata = { annotations: { ...podAnnotations, scrape: 'true' }, labels: { app: name } };
  return {
    ...minimalObject('apps/v1', 'Deployment', name),
    spec: {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: { metadata, spec: { containers: [container] } },
    },
  };
}

/** @param {string} name */
function liveDeployment(name) {
  const applied = deployment(name);
  const time = '2025-01-01T00:00:00Z';
  const annotations = {
    'deployment.kubernetes.io/revision': '1',
    'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(applied)}\n`,
    ...applied.metadata.annotations,
  };
  const conditions = ['Available', 'Progressing'].map((type) => ({ lastUpdateTime: time, status: 'True', type }));
  return {
    ...applied,
    metadata: { ...applied.metadata, annotations, creationTimestamp: time, namespace: 'shop', resourceVersion: '1234' },
    status: { availableReplicas: 2, conditions, observedGeneration: 1, readyReplicas: 2, replicas: 2 },
  };
}
