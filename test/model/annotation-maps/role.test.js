import { describe, expect, test } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { isAnnotationMapName, roleOfMap, roleOfPatchedMap } from '../../../src/model/annotation-maps/role.ts';
import { walkValues } from '../../../src/model/annotation-maps/walk.ts';

function rolesIn(root) {
  const roles = [];
  walkValues(root, (_, path) => {
    if (isAnnotationMapName(path.at(-1))) roles.push(roleOfMap(root, path));
  });
  return roles;
}

const MAP = 'annotations: {a: b}';
const METADATA = `metadata: {${MAP}}`;
const object = (group, fields) => `{apiVersion: ${group}/v1, kind: Any, ${fields}}`;
const kyvernoRule = (rule) => object('kyverno.io', `spec: {rules: [{${rule}}]}`);
const compliance = (action, type) =>
  `spec: {remediationAction: ${action}, object-templates: [{complianceType: ${type}, objectDefinition: {${METADATA}}}]}`;

/** Each document has one map. */
const documentsByRole = {
  annotations: {
    "a policy's own": object('kyverno.io', METADATA),
    "a PrometheusRule's own": object('monitoring.coreos.com', METADATA),
    "a Backstage entity's own": object('backstage.io', METADATA),
    'a pod template': object('apps', `spec: {template: {${METADATA}}}`),
    'what Kyverno generates': kyvernoRule(`generate: {kind: Service, data: {${METADATA}}}`),
    'a ConfigMap that Kyverno generates': kyvernoRule(
      `generate: {apiVersion: v1, kind: ConfigMap, data: {${METADATA}}}`,
    ),
    'what Kyverno merges': kyvernoRule(`mutate: {foreach: [{patchStrategicMerge: {${METADATA}}}]}`),
    'an object that a policy enforces': compliance('Enforce', 'musthave'),
    'what Chainsaw applies': object(
      'chainsaw.kyverno.io',
      `spec: {steps: [{try: [{apply: {resource: {${METADATA}}}}]}]}`,
    ),
    'the values of a helm-unittest': `tests: [{set: {service: {${MAP}}}}]`,
    "a KubeVela component's properties": `components: [{type: webservice, properties: {${MAP}}}]`,
    'values for a PrometheusRule object': `prometheusRule: {rules: [], ${MAP}}`,
    'values beside an alert setting': `{alert: {enabled: true}, ${MAP}}`,
    'pod annotations beside the fields of an alert': '{expr: up, podAnnotations: {a: b}}',
    'values beside an OpenAPI setting': `{openapi: true, ${MAP}}`,
    'values with a name and a version': `{name: shop, version: 1, ${MAP}}`,
    'values of a component called status': `{kind: Deployment, status: {${MAP}}}`,
    'a name that only starts like a condition': 'matchboxAnnotations: {a: b}',
    'annotations that are named like the fields of a schema': 'annotations: {type: object, description: x}',
  },
  condition: {
    'a Kyverno match': kyvernoRule(`match: {any: [{resources: {${MAP}}}]}`),
    'a Kyverno exclude with no type around it': `policies: [{exclude: {resources: {${MAP}}}}]`,
    'a clean-up policy': object('kyverno.io', `spec: {match: {all: [{resources: {${MAP}}}]}}`),
    'a pattern': `validate: {pattern: {${METADATA}}}`,
    'one of several patterns': `validate: {foreach: [{anyPattern: [{${METADATA}}]}]}`,
    'an unknown field of a Kyverno rule': kyvernoRule(`other: {${MAP}}`),
    'a merge with an anchor': kyvernoRule('mutate: {patchStrategicMerge: {metadata: {annotations: {(a/b): c, d: e}}}}'),
    'a merge that adds a missing key': kyvernoRule(
      'mutate: {patchStrategicMerge: {metadata: {annotations: {+(a): b}}}}',
    ),
    'a merge below an anchor': kyvernoRule(`mutate: {patchStrategicMerge: {<(metadata): {${MAP}}}}`),
    'a name in an anchor': 'metadata: {=(annotations): {a: b}}',
    "a Gatekeeper constraint's parameters": object('constraints.gatekeeper.sh', `spec: {parameters: {${MAP}}}`),
    "a Kubewarden policy's settings": object('policies.kubewarden.io', `spec: {settings: {${MAP}}}`),
    "a Capsule tenant's rules": object('capsule.clastix.io', `spec: {rules: [{enforce: {metadata: [{${MAP}}]}}]}`),
    'an object that a policy forbids': compliance('enforce', 'mustnothave'),
    'an object that a policy only checks': compliance('inform', 'musthave'),
    "a ClusterResourceQuota's selector": object('quota.openshift.io', `spec: {selector: {${MAP}}}`),
    "a Kptfile's selectors": `pipeline: {mutators: [{selectors: [{${MAP}}]}]}`,
    matchAnnotations: 'matchAnnotations: {a: b}',
    requiredPodAnnotations: 'requiredPodAnnotations: {a: b}',
    'a Chainsaw assertion': `try: [{assert: {resource: {${METADATA}}}}]`,
    'a Chainsaw check': object('chainsaw.kyverno.io', `spec: {try: [{apply: {expect: [{check: {${METADATA}}}]}}]}`),
    'a helm-unittest assertion': `tests: [{asserts: [{isSubset: {content: {${MAP}}}}]}]`,
    'a rule that a JSON patch adds': `[{op: add, path: /spec/rules/0/match/any/-, value: {resources: {${MAP}}}}]`,
  },
  unrelated: {
    'a status': object('example.com', `status: {applied: ${object('apps', METADATA)}}`),
    'an alert': `extraRules: [{alert: Down, ${MAP}}]`,
    'a rule group': `groups: [{rules: [{${MAP}}]}]`,
    'an alert that a JSON patch adds': `[{op: add, path: /spec/groups/0/rules/-, value: {${MAP}}}]`,
    'a Grafana alert': `rules: [{condition: A, data: [], ${MAP}}]`,
    'an Alertmanager message': `alerts: [{startsAt: now, ${MAP}}]`,
    'a Sloth objective': `slos: [{alerting: {pageAlert: {${MAP}}}}]`,
    "values for one of a chart's alerts": `prometheusRules: {rules: {diskFull: {${MAP}}}}`,
    "values for all of a chart's alerts": 'defaultRules: {additionalRuleAnnotations: {a: b}}',
    'a Grafana dashboard': 'annotations: {list: []}',
    'a panel of a Dashboard object': object('dashboard.grafana.app', `spec: {options: {${MAP}}}`),
    'a JSON Schema': `{$schema: "https://json-schema.org/draft-07/schema", default: {${MAP}}}`,
    'an OpenAPI example': `{openapi: 3.0.0, info: {}, paths: {/a: {example: {${METADATA}}}}}`,
    'a property of an object schema': '{type: object, properties: {annotations: {description: x}}}',
    'a property that is a schema': 'properties: {podAnnotations: {type: [object, string]}}',
    'Chart.yaml': `{apiVersion: v2, name: shop, version: 1.0.0, ${MAP}}`,
    'an Artifact Hub package': `{name: shop, version: 1.0.0, displayName: Shop, createdAt: now, ${MAP}}`,
    'an OLM bundle': 'annotations: {operators.operatorframework.io.bundle.mediatype.v1: registry+v1}',
    'an OCI manifest': `{mediaType: application/vnd.oci.image.manifest.v1+json, ${MAP}}`,
    'an image signature': kyvernoRule(`verifyImages: [{attestors: [{entries: [{${MAP}}]}]}]`),
  },
};

describe.each(Object.entries(documentsByRole))('the role %s', (role, documents) => {
  test.each(Object.entries(documents))('%s, alone or wrapped', (_, text) => {
    const document = parseYaml(text);
    const list = { apiVersion: 'v1', kind: 'List', items: [document] };
    const release = {
      apiVersion: 'helm.toolkit.fluxcd.io/v2',
      kind: 'HelmRelease',
      spec: { values: { extraObjects: [document] } },
    };
    expect([document, list, release].map(rolesIn)).toEqual([[role], [role], [role]]);
  });
});

test.each([
  ['metadata/annotations', 'annotations'],
  ['spec/values/podAnnotations', 'annotations'],
  ['spec/rules/0/mutate/patchStrategicMerge/metadata/annotations', 'annotations'],
  ['spec/rules/0/match/any/1/resources/annotations', 'condition'],
  ['spec/rules/0/validate/pattern/metadata/annotations', 'condition'],
  ['spec/groups/0/rules/12/annotations', 'unrelated'],
  ['spec/versions/0/schema/openAPIV3Schema/properties/annotations', 'unrelated'],
  ['status/template/metadata/annotations', 'unrelated'],
])('a JSON patch on /%s points to the role %s', (pointer, role) => {
  expect(roleOfPatchedMap(pointer.split('/'))).toBe(role);
});
