import { expect } from 'vitest';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';

const RENAME = '-f repo -R --in-place --nested --match old.io/* --rename old.io/*=new.io/*';

const overlay = (text) => `resources: [../base]\n${text}`;
const target = '  target: {kind: Ingress}\n';

const repository = {
  'base/kustomization.yaml': 'resources: [app.yaml]\ncommonAnnotations:\n  old.io/owner: shop # on call\n',
  'base/app.yaml': `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations:
    old.io/body-size: 8m
    old.io/cors: "true"
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  template:
    metadata:
      annotations: {old.io/scrape: 'yes', other: x}
  volumeClaimTemplates:
  - metadata:
      name: data
      annotations:
        old.io/backup: daily
`,
  'merge/kustomization.yaml': overlay(`patches:
- patch: |-
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: web

      annotations:
        old.io/body-size: 1g # uploads
        old.io/cors: null
`),
  'operations/Kustomization': overlay(`patches:
- patch: |
    - op: replace
      path: /metadata/annotations/old.io~1body-size
      value: 2g
    - {op: move, from: /metadata/annotations/old.io~1cors, path: /metadata/annotations/old.io~1moved}
${target}- patch: '[{"op": "remove", "path": "/metadata/annotations/old.io~1moved"}]'
${target}`),
  'files/kustomization.yaml': overlay(`patches:\n- path: whole.json\n${target}- path: merge.yaml\n`),
  'files/whole.json': '[{"op": "add", "path": "/metadata/annotations", "value": {"old.io/body-size": "3g"}}]\n',
  'files/merge.yaml':
    'apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  template:\n    metadata:\n      annotations:\n        old.io/scrape:\n',
  'chart/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
  'chart/values.yaml': `podAnnotations: &shared
  old.io/port: 9090
  old.io/debug: "on"
service:
  annotations: *shared
ingress:
  annotations:
    <<: *shared
    old.io/body-size: 8m
`,
  'chart/values-prod.yaml': 'ingress:\r\n  annotations:\r\n    old.io/body-size: 1g\r\n    old.io/debug: ~\r\n',
  'chart/templates/all.yaml': `{{- range $name, $map := dict "pod" .Values.podAnnotations "service" .Values.service.annotations "ingress" .Values.ingress.annotations }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  annotations: {{ toJson $map }}
{{- end }}
`,
};

const buildCommands = [
  ...['base', 'merge', 'operations', 'files'].map((folder) => `kustomize build repo/${folder}`),
  'helm template repo/chart',
  'helm template repo/chart -f repo/chart/values-prod.yaml',
];

test('after a rename, kustomize and Helm build the same objects with the new keys, and no other text changes', async ({
  local,
  skip,
}) => {
  useOracles(local, skip, 'kustomize', 'kubernetes-helm');
  for (const [name, text] of Object.entries(repository)) local.write(`repo/${name}`, text);
  const buildAll = async () => {
    const runs = await Promise.all(buildCommands.map((command) => local.exec(command)));
    expect(runs.map(({ code, stderr }) => code && stderr)).toEqual(buildCommands.map(() => 0));
    return runs.map(({ stdout }) => stdout);
  };
  const parseObjects = (text) => parseDocuments(text, 'output').map(({ value }) => value);
  const renamed = (text) => text.replaceAll('old.io', 'new.io');

  const before = await buildAll();
  const { code, stderr } = await local.run(RENAME);
  expect(code, stderr).toBe(0);
  expect((await buildAll()).map(parseObjects)).toEqual(before.map(renamed).map(parseObjects));
  for (const [name, text] of Object.entries(repository)) expect(local.read(`repo/${name}`)).toBe(renamed(text));
});
