import { vi } from 'vitest';
import { uniqueName } from './unique-name.js';

export function configMap(name, annotations, metadata = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations, ...metadata } };
}

export function service(name, annotations, metadata = {}) {
  return { ...configMap(name, annotations, metadata), kind: 'Service', spec: { ports: [{ port: 80 }] } };
}

export function ingress(name, annotations, ingressClassName) {
  const spec = { ingressClassName, defaultBackend: { service: { name, port: { number: 80 } } } };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name, annotations }, spec };
}

export function workload(kind, name, { annotations, template: templateAnnotations, metadata, spec } = {}) {
  const isBatch = kind === 'Job' || kind === 'CronJob';
  const template = {
    metadata: { labels: { app: name }, annotations: templateAnnotations },
    spec: { containers: [{ name: 'app', image: 'example.com/app:1' }], restartPolicy: isBatch ? 'Never' : undefined },
  };
  const specs = { Job: { template }, CronJob: { schedule: '0 0 * * *', jobTemplate: { spec: { template } } } };
  return {
    apiVersion: isBatch ? 'batch/v1' : 'apps/v1',
    kind,
    metadata: { name, annotations, ...metadata },
    spec: { ...(specs[kind] ?? { selector: { matchLabels: { app: name } }, template }), ...spec },
  };
}

/** Defines the kind Widget in a group of its own. */
export async function defineWidgets(cluster, spec, versionFields = {}) {
  const group = `${uniqueName()}.example.com`;
  const type = `widgets.${group}`;
  const versions = (schema) => [
    {
      name: 'v1',
      served: true,
      storage: true,
      schema: { openAPIV3Schema: { type: 'object', properties: { spec: schema } } },
      ...versionFields,
    },
  ];
  const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  await cluster.api('POST', definitions, {
    metadata: { name: type },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'widgets', kind: 'Widget', shortNames: ['wd'] },
      versions: versions(spec),
    },
  });
  await vi.waitFor(() => cluster.api('GET', `/apis/${group}/v1/widgets`), 20_000);
  await vi.waitFor(() => cluster.kubectl(`get ${type}`), 20_000);
  return {
    group,
    type,
    widget: (name, annotations, content) => ({
      apiVersion: `${group}/v1`,
      kind: 'Widget',
      metadata: { name, annotations },
      spec: content,
    }),
    redefine: (schema) => cluster.api('PATCH', `${definitions}/${type}`, { spec: { versions: versions(schema) } }),
  };
}
