import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

/** In these files, `# ours` marks a line that a run must edit, and `# condition` one that it must name. */
const clusterPolicy = `apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: owners
  annotations:
    old.io/k: a # ours
    other: b
spec:
  rules:
  - name: check
    match:
      any:
      - resources:
          annotations:
            old.io/k: a # condition
    exclude:
      resources:
        annotations:
          old.io/k: a # condition
    validate:
      pattern:
        metadata:
          annotations:
            old.io/k: "?*" # condition
  - name: add
    mutate:
      patchStrategicMerge:
        metadata:
          annotations:
            old.io/k: a # ours
            other: b
        spec:
          template:
            metadata:
              annotations:
                (inject): "true"
                old.io/k: a # condition
  - name: create
    generate:
      apiVersion: v1
      kind: ConfigMap
      name: settings
      data:
        metadata:
          annotations:
            old.io/k: a # ours
            other: b
`;

const cleanupPolicy = `apiVersion: kyverno.io/v2
kind: ClusterCleanupPolicy
metadata:
  name: expired
  annotations:
    old.io/k: a # ours
    other: b
spec:
  schedule: "0 * * * *"
  match:
    any:
    - resources:
        kinds: [Namespace]
        annotations:
          old.io/k: a # condition
`;

const indent = (text, width) => text.replace(/^(?=.)/gm, ' '.repeat(width));
const listItem = (text, width) => indent(`- ${indent(text, 2).trimStart()}`, width);

const policyFiles = {
  'a Kyverno policy': clusterPolicy,
  'a clean-up policy': cleanupPolicy,
  'a policy in a List': `apiVersion: v1\nkind: List\nitems:\n${listItem(clusterPolicy, 0)}`,
  'a policy in a string of Helm values': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: policies
spec:
  source:
    helm:
      values: |
        extraObjects:
${listItem(cleanupPolicy, 8)}`,
  'JSON patches of a policy': `commonAnnotations:
  old.io/k: a # ours
  other: b
patches:
- target: {kind: ClusterPolicy}
  patch: |
    - op: add
      path: /spec/rules/0/match/any/0/resources/annotations/old.io~1k # condition
      value: a
    - op: add
      path: /spec/rules/0/exclude/any/-
      value:
        resources:
          annotations:
            old.io/k: a # condition
`,
};

/** Each edit, and what it makes of a line that is marked `# ours`. */
const edits = {
  '--remove old.io/k': () => '',
  '--rename old.io/k=new.io/k': (line) => line.replace('old.io', 'new.io'),
  '--set old.io/k=c --overwrite': (line) => line.replace(': a', ': c'),
};

async function editFile(local, text, args) {
  local.write('f.yaml', text);
  const run = await local.run(`-f f.yaml --in-place --nested ${args}`);
  return { ...run, text: local.read('f.yaml') };
}

function linesNamedAsConditions(stderr) {
  const [, rows = ''] = stderr.match(/\[left-in-condition\]\n((?: {2}f\.yaml:\d.*\n)+)/) ?? [];
  return Array.from(rows.matchAll(/f\.yaml:(\d+)/g), ([, line]) => Number(line));
}

const policyCases = Object.keys(policyFiles).flatMap((name) => Object.keys(edits).map((edit) => [name, edit]));

test.for(policyCases)('in %s, %s edits the annotations and names the conditions', async ([name, edit], { local }) => {
  const run = await editFile(local, policyFiles[name], `--match old.io/k ${edit}`);
  const expected = policyFiles[name].replace(/.*# ours\n/g, edits[edit]);
  const conditionLines = expected.split('\n').flatMap((line, index) => (line.endsWith('# condition') ? index + 1 : []));
  expect([run.code, run.text]).toEqual([0, expected]);
  expect(linesNamedAsConditions(run.stderr)).toEqual(conditionLines);
});

const ruleGroups = `groups:
- name: web
  rules:
  - alert: Down
    expr: up == 0
    annotations:
      description: The site is down.
`;

const unrelatedFiles = {
  'a PrometheusRule': `apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: web
  annotations:
    description: Alerts of the site. # ours
spec:
${indent(ruleGroups, 2)}`,
  'a Prometheus rule file': ruleGroups,
  'Helm values with alerts': `prometheusRule:
  annotations:
    description: Alerts of the site. # ours
${indent(ruleGroups, 2)}`,
  'a JSON patch of an alert': `- op: replace
  path: /spec/groups/0/rules/0/annotations/description
  value: The site is down.
`,
  'an OpenAPI file': `openapi: 3.0.3
info: {title: Shop, version: "1"}
components:
  schemas:
    Order:
      properties:
        annotations:
          description: Notes on the order.
`,
  "a chart's schema with no $schema":
    '{"properties": {"podAnnotations": {"type": "object", "description": "For pods."}}}\n',
  'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\nannotations:\n  description: A shop.\n',
};

test.for(Object.keys(unrelatedFiles))(
  'in %s, a map that only shares the name is not edited or named',
  async (name, { local }) => {
    const run = await editFile(local, unrelatedFiles[name], '--match description --rename description=new.io/about');
    const expected = unrelatedFiles[name].replace(/description(?=.*# ours)/g, 'new.io/about');
    expect([run.code, run.text]).toEqual([0, expected]);
    // A rename in Helm values may uncover a default of the chart. That warning is about the map that is ours.
    const codes = Array.from(run.stderr.matchAll(/\[([a-z-]+)\]$/gm), ([, code]) => code);
    expect(codes).toEqual(name === 'Helm values with alerts' ? ['helm-default-uncovered'] : []);
    expect(run.stderr.match(/Warning/g) ?? []).toHaveLength(codes.length);
  },
);

test('a query finds neither conditions nor alerts', async ({ local }) => {
  local.write('policy.yaml', cleanupPolicy);
  local.write('rules.yaml', ruleGroups.replace('description', 'old.io/k'));
  const { records } = await local.records('-f . --local --nested --match old.io/k');
  expect(records.map(({ file, path }) => [file, path])).toEqual([['policy.yaml', '.metadata.annotations']]);
});
