import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const WARNING = /Warning: (\d+) objects?: .*\[built-without-namespace\]/;

test.for([
  ['-n shop', '1'],
  ['--rules any-type.yaml', '1'],
  ['-n shop clusterrole,cm', '2'],
  ['--rules named-type.yaml', '1'],
])('%s counts a cluster-scoped object as left out only if its type is named', async ([args, count], { local }) => {
  const objects = [
    ['v1', 'ConfigMap'],
    ['v1', 'Namespace'],
    ['rbac.authorization.k8s.io/v1', 'ClusterRole'],
    ['apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ].map(([apiVersion, kind]) => JSON.stringify({ apiVersion, kind, metadata: { name: 'a' } }));
  local.write('kustomization.yaml', 'resources: [objects.yaml]\n');
  local.write('objects.yaml', objects.join('\n---\n'));
  local.write('any-type.yaml', "rules:\n- {name: r, namespace: shop, match: '!owner'}\n");
  local.write('named-type.yaml', "rules:\n- {name: r, namespace: shop, types: [clusterrole], match: '!owner'}\n");
  const { stderr } = await local.records(`-k . --local ${args}`);
  expect(stderr.match(WARNING)?.[1], stderr).toBe(count);
});
