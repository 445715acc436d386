import { describe, expect } from 'vitest';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';

const IN_PLACE = '-f repo -R --in-place';
const NESTED = `${IN_PLACE} --nested --match old.io/k`;
const RENAME = '--rename old.io/k=new.io/k';
const REMOVE = '--remove old.io/k';
const POD_MAP = '/spec/template/metadata/annotations';
const OWN_KEY = '/metadata/annotations/old.io~1k';

const workload = (kind = 'Deployment', apiVersion = 'apps/v1') => `apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: web
  labels:
    tier: front
  annotations:
    old.io/k: v
spec:
  template:
    metadata:
      labels: {app: web}
      annotations:
        old.io/k: v
`;
const JOB = workload('Job', 'batch/v1');
const list = (operations, indent = '') => operations.map((operation) => `${indent}- {${operation}}\n`).join('');
const inline = (operations, target = 'kind: Deployment', field = 'patches') =>
  `${field}:\n- target: {${target}}\n  patch: |\n${list(operations, '    ')}`;

function writeAll(local, files) {
  for (const [name, text] of Object.entries(files)) local.write(`repo/${name}`, text);
}

/** Writes a base and an overlay, checks that the overlay builds, and returns a function that builds it again. */
async function writeOverlay(local, skip, overlay, files = {}) {
  useOracles(local, skip, 'kustomize');
  writeAll(local, {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': workload(),
    'prod/kustomization.yaml': `resources: [../base]\n${overlay}`,
    ...files,
  });
  const build = () => local.exec('kustomize build repo/prod');
  expect(await build()).toMatchObject({ code: 0 });
  return build;
}

const codesOf = ({ stderr }) =>
  [
    ...stderr.matchAll(
      /\[(json-patch-\w+-break|helm-default-uncovered|next-apply-may-fail|common-annotations-reach-pods)\]/g,
    ),
  ].map(([, code]) => code);
const edit = (local, args) => local.run(`${args} -v 1`);

describe('a map that an operation needs', () => {
  const ADD = `op: add, path: ${POD_MAP}/x, value: z`;
  const overlays = {
    inline: [inline([ADD])],
    'in a file': ['patches:\n- {path: p.patch, target: {name: w.*}}\n', { 'prod/p.patch': list([ADD]) }],
    patchesJson6902: [inline([ADD], 'group: apps, version: v1, kind: Deployment, name: web', 'patchesJson6902')],
    'in a component': [
      'components: [../c]\n',
      { 'c/kustomization.yaml': `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n${inline([ADD])}` },
    ],
    'in a transformer': [
      'transformers: [t.yaml]\n',
      {
        'prod/t.yaml': `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\ntarget: {kind: Deployment}\npatch: |\n${list([ADD], '  ')}`,
      },
    ],
    'on the parent map': [
      inline(['op: add, path: /spec/template/metadata/labels, value: {x: z}']),
      { 'base/web.yaml': workload().replace('      labels: {app: web}\n', '') },
    ],
  };
  const modes = [`${NESTED} ${REMOVE}`, `${IN_PLACE} --pod-template --match old.io/k ${REMOVE}`];

  test.for(Object.keys(overlays).flatMap((name) => modes.map((args) => [name, args])))(
    'stays as {}: %s, %s',
    async ([name, args], { local, skip }) => {
      const build = await writeOverlay(local, skip, ...overlays[name]);
      const run = await edit(local, args);
      expect([run.code, codesOf(run)]).toEqual([0, []]);
      expect(parseYaml(local.read('repo/base/web.yaml')).spec.template.metadata.annotations).toEqual({});
      expect(await build()).toMatchObject({ code: 0, stdout: expect.stringContaining('x: z') });
    },
  );

  test('stays for labels too, also in printed objects', async ({ local, skip }) => {
    const build = await writeOverlay(local, skip, inline(['op: add, path: /metadata/labels/x, value: z']));
    const printed = await local.run('-f repo -R --local --all --remove-label tier -o json');
    expect(JSON.parse(printed.stdout).items[0].metadata.labels).toEqual({});
    expect(await edit(local, `${IN_PLACE} --all --remove-label tier`)).toMatchObject({ code: 0 });
    expect(await build()).toMatchObject({ code: 0 });
  });

  test.for([
    ['has another target', inline([ADD], 'kind: StatefulSet')],
    ['adds the map first', inline([`op: add, path: ${POD_MAP}, value: {}`, ADD])],
  ])('goes if the patch %s', async ([, overlay], { local, skip }) => {
    const build = await writeOverlay(local, skip, overlay);
    await edit(local, `${NESTED} ${REMOVE}`);
    expect(local.read('repo/base/web.yaml')).not.toContain('annotations');
    expect(await build()).toMatchObject({ code: 0 });
  });
});

describe('a key that an operation needs', () => {
  const PLAIN = `${IN_PLACE} --match old.io/k`;
  const DROP = `op: remove, path: ${OWN_KEY}`;

  test.for([
    DROP,
    `op: replace, path: ${OWN_KEY}, value: prod`,
    `op: test, path: ${OWN_KEY}, value: v`,
    `op: move, from: ${OWN_KEY}, path: /metadata/annotations/x`,
    `op: copy, from: ${OWN_KEY}, path: /metadata/annotations/x`,
  ])('fails the object, unless the run edits the operation too: %s', async (operation, { local, skip }) => {
    const build = await writeOverlay(local, skip, inline([operation]));
    const before = (await build()).stdout;
    const refused = await edit(local, `${PLAIN} ${RENAME}`);
    expect([refused.code, codesOf(refused)]).toEqual([1, ['json-patch-would-break']]);
    expect(refused.stderr).toContain('at repo/prod/kustomization.yaml:5');
    expect(refused.stderr).toContain('Its other patches are edited all the same');
    expect(local.read('repo/base/web.yaml')).toBe(workload());

    const nested = await edit(local, `${NESTED} ${RENAME}`);
    expect([nested.code, codesOf(nested)]).toEqual([0, []]);
    expect(parseYaml((await build()).stdout)).toEqual(parseYaml(before.replaceAll('old.io', 'new.io')));
  });

  test('fails with --nested if the selection leaves the operation out', async ({ local, skip }) => {
    const overlay = 'patches:\n- {path: p.yaml, target: {kind: Deployment}}\n';
    const build = await writeOverlay(local, skip, overlay, { 'prod/p.yaml': `# Not in prod.\n${list([DROP])}` });
    const run = await edit(local, `deployments ${NESTED} ${RENAME}`);
    expect([run.code, codesOf(run)]).toEqual([1, ['json-patch-would-break']]);
    expect(run.stderr).toContain('"op: remove" at repo/prod/p.yaml:2');
    expect(await build()).toMatchObject({ code: 0 });
  });

  test.for([
    ['a label', 'op: remove, path: /metadata/labels/tier', '--remove-label tier'],
    ['a tested value', `op: test, path: ${OWN_KEY}, value: v`, '--set old.io/k=w'],
  ])('fails for %s', async ([, operation, change], { local, skip }) => {
    await writeOverlay(local, skip, inline([operation]));
    const run = await edit(local, `-f repo -R --local --match old.io/k ${change}`);
    expect([run.code, codesOf(run)]).toEqual([1, ['json-patch-would-break']]);
    expect(run.stdout).toContain(workload());
  });

  // Kustomize decides whether each target matches: the test removes the key by itself, and builds.
  test.for([
    'name: web',
    'name: p-web',
    'name: we',
    'namespace: shop',
    'namespace: default',
    'namespace: other',
    'group: apps, version: v1',
    'group: batch',
    'kind: Dep.*|Job',
    'labelSelector: tier=front',
    'labelSelector: tier=back',
  ])('fails exactly if kustomize would, for the target %s', async (target, { local, skip }) => {
    const files = { 'base/kustomization.yaml': 'resources: [web.yaml]\nnamePrefix: p-\nnamespace: shop\n' };
    const build = await writeOverlay(local, skip, inline([DROP], target), files);
    const run = await edit(local, `${PLAIN} ${REMOVE}`);
    local.write('repo/base/web.yaml', workload().replace('old.io/k', 'other'));
    const { code } = await build();
    expect([run.code, codesOf(run)]).toEqual([code, code ? ['json-patch-would-break'] : []]);
  });

  test('an object that the overlay does not include is edited', async ({ local, skip }) => {
    await writeOverlay(local, skip, inline([DROP]), { 'other/web.yaml': workload() });
    const { records } = await local.records(`${PLAIN} ${REMOVE}`);
    expect(records.map(({ file, result }) => `${file} ${result}`)).toEqual([
      'repo/base/web.yaml failed',
      'repo/other/web.yaml changed',
    ]);
  });

  test('only warns if another layer supplies the key', async ({ local, skip }) => {
    const files = { 'base/kustomization.yaml': 'resources: [web.yaml]\ncommonAnnotations: {old.io/k: v}\n' };
    const build = await writeOverlay(local, skip, inline([DROP]), files);
    const run = await edit(local, `${PLAIN} ${REMOVE}`);
    expect([run.code, codesOf(run)]).toEqual([0, ['json-patch-may-break']]);
    expect(await build()).toMatchObject({ code: 0 });
  });

  test('warns of the patches of a Flux Kustomization', async ({ local }) => {
    const spec = inline([DROP]).replace(/^(?=.)/gm, '  ');
    writeAll(local, {
      'apps/web.yaml': workload(),
      'flux.yaml': `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n${spec}`,
    });
    const run = await edit(local, `${PLAIN} ${RENAME} --dry-run`);
    expect([run.code, codesOf(run)]).toEqual([0, ['json-patch-may-break']]);
    expect(run.stderr).toContain('at repo/flux.yaml:8');
    expect(codesOf(await edit(local, `${NESTED} ${RENAME}`))).toEqual([]);
  });

  test('kustomizations that include each other, or have fields of the wrong type, do not stop a run', async ({
    local,
  }) => {
    writeAll(local, {
      'a/kustomization.yaml': `resources: [../b, ., web.yaml, 7, null]\n${inline([DROP], 'name: "("')}`,
      'a/web.yaml': workload(),
      'b/kustomization.yaml': 'resources: [../a]\npatches: [null, 7, {patch: "[1, {op: 2}]"}]\ntransformers: {}\n',
    });
    const run = await edit(local, `${PLAIN} ${REMOVE}`);
    expect([run.code, codesOf(run)]).toEqual([0, ['json-patch-may-break']]);
  });
});

describe('Helm values', () => {
  const VALUES = 'podAnnotations:\n  old.io/k: v\n';
  const chart = (folder, values, more = '') => ({
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder.split('/').at(-1)}\nversion: 1.0.0\n${more}`,
    [`${folder}/values.yaml`]: values,
    [`${folder}/templates/a.yaml`]: 'rendered: {{ toJson .Values.podAnnotations }}\n',
  });
  const app = (helm, source = 'chart: web') =>
    `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source:\n    ${source}\n    helm:\n      ${helm}\n`;
  const FLOW = '{podAnnotations: {old.io/k: v}}';

  test('a rename uncovers the default, and null deletes it', async ({ local, skip }) => {
    useOracles(local, skip, 'kubernetes-helm');
    writeAll(local, { ...chart('web', VALUES), 'web/prod.yaml': VALUES });
    const render = async () => (await local.exec('helm template repo/web -f repo/web/prod.yaml')).stdout;
    const run = await edit(local, `-f repo/web/prod.yaml --in-place --nested --match old.io/k ${RENAME}`);
    expect([run.code, codesOf(run)]).toEqual([0, ['helm-default-uncovered']]);
    expect(run.stderr).toContain('default for it in repo/web/values.yaml');
    expect(await render()).toContain('{"new.io/k":"v","old.io/k":"v"}');
    local.write('repo/web/prod.yaml', `${local.read('repo/web/prod.yaml')}  old.io/k: null\n`);
    expect(await render()).toContain('{"new.io/k":"v"}');
  });

  test.for([
    ['a values file', { 'prod.yaml': VALUES }],
    ['a deletion', { 'prod.yaml': 'podAnnotations:\n  old.io/k: null\n' }],
    [
      'a HelmRelease',
      {
        'r.yaml': `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  values: ${FLOW}\n`,
      },
    ],
    ['valuesObject', { 'a.yaml': app(`valuesObject: ${FLOW}`) }],
    ['a values string', { 'a.yaml': app(`values: |\n        ${FLOW}`) }],
    ['valuesInline', { 'kustomization.yaml': `helmCharts:\n- name: web\n  valuesInline: ${FLOW}\n` }],
    ['the key of a subchart', chart('web', `db: ${FLOW}\n`, 'dependencies: [{name: postgres, alias: db}]\n')],
  ])('warns for %s', async ([, files], { local }) => {
    writeAll(local, files);
    const run = await edit(local, `${NESTED} ${RENAME}`);
    expect([run.code, codesOf(run)]).toEqual([0, ['helm-default-uncovered']]);
  });

  test.for([
    ["a chart's own values", chart('web', VALUES), RENAME],
    ['a chart without the default', { ...chart('web', 'podAnnotations: {}\n'), 'web/prod.yaml': VALUES }, RENAME],
    ['a default that is renamed too', { ...chart('web', VALUES), 'web/prod.yaml': VALUES }, RENAME],
    ['a subchart that is renamed too', { ...chart('web', `db: ${FLOW}\n`), ...chart('web/charts/db', VALUES) }, RENAME],
    [
      'a chart that Argo CD finds by path',
      { ...chart('web', ''), 'a.yaml': app(`valuesObject: ${FLOW}`, 'path: web') },
      REMOVE,
    ],
    ['an object with no type', { 'input.yaml': `spec: ${FLOW}\n` }, REMOVE],
    ['a map in a list', { 'prod.yaml': `ingresses:\n- ${FLOW}\n` }, REMOVE],
    ['a new value', { 'prod.yaml': VALUES }, '--set old.io/k=w'],
  ])('does not warn for %s', async ([, files, change], { local }) => {
    writeAll(local, files);
    const run = await local.records(`${NESTED} ${change} -v 1`);
    expect([run.code, codesOf(run), run.records[0].result]).toEqual([0, [], 'changed']);
  });
});

describe('templates that cannot be changed, and commonAnnotations', () => {
  const CLAIMS = `apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  volumeClaimTemplates:\n  - metadata:\n      annotations: {old.io/k: v}\n`;
  const CRON_JOB = `apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: c}\nspec:\n  jobTemplate: {spec: {template: {metadata: {annotations: {old.io/k: v}}}}}\n`;
  const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata: {name: web}\n';
  const ADD = `op: add, path: ${POD_MAP}/old.io~1k, value: v`;
  const COMMON = 'resources: [a.yaml]\ncommonAnnotations: {old.io/k: v}\n';
  const POD_TEMPLATE = `${IN_PLACE} --pod-template --all`;
  const SET = `${NESTED} --set old.io/k=w`;
  const FAILS = ['next-apply-may-fail'];
  const RESTARTS = ['common-annotations-reach-pods'];

  test.for([
    ['a claim template', { 'a.yaml': CLAIMS }, SET, FAILS],
    ['a Job', { 'a.yaml': JOB }, SET, FAILS],
    ['a Job, with --pod-template', { 'a.yaml': JOB }, `${POD_TEMPLATE} --set a=b --set c=d`, FAILS],
    ["a label of a Job's pods", { 'a.yaml': JOB }, `${POD_TEMPLATE} --set-label a=b`, FAILS],
    [
      "a Job's pods, after its own annotations",
      {
        'a.yaml': JOB,
        '.rules': 'rules:\n- {all: true, set: {a: b}}\n- {all: true, pod-template: true, set: {c: d}}\n',
      },
      `${IN_PLACE} --rules repo/.rules`,
      FAILS,
    ],
    ['a patch file', { 'p.yaml': CLAIMS, 'kustomization.yaml': 'patches: [{path: p.yaml}]\n' }, SET, FAILS],
    [
      'an inline patch',
      { 'kustomization.yaml': `patches:\n- patch: |\n${JOB.replace(/^(?=.)/gm, '    ')}` },
      SET,
      FAILS,
    ],
    ['an inline JSON patch', { 'kustomization.yaml': inline([ADD], 'kind: Job') }, SET, FAILS],
    [
      'a JSON patch file',
      { 'a.yaml': list([ADD]), 'kustomization.yaml': 'patches: [{path: a.yaml, target: {kind: Deployment|Job}}]\n' },
      SET,
      FAILS,
    ],
    ["a Job's own annotations", { 'a.yaml': JOB }, `${IN_PLACE} --all --set a=b`, []],
    ['a CronJob', { 'a.yaml': CRON_JOB }, SET, []],
    ['a JSON patch for a Deployment', { 'kustomization.yaml': inline([ADD]) }, SET, []],
    ['commonAnnotations', { 'kustomization.yaml': COMMON, 'a.yaml': workload() }, SET, RESTARTS],
    [
      'commonAnnotations of a remote base',
      { 'kustomization.yaml': COMMON.replace('a.yaml', 'a.yaml, git@example:a'), 'a.yaml': SERVICE },
      SET,
      RESTARTS,
    ],
    ['commonAnnotations with no workload', { 'kustomization.yaml': COMMON, 'a.yaml': SERVICE }, SET, []],
    ['commonAnnotations in Helm values', { 'values.yaml': 'commonAnnotations: {old.io/k: v}\n' }, SET, []],
  ])('%s', async ([, files, args, codes], { local }) => {
    writeAll(local, files);
    const run = await local.records(`${args} -v 1`);
    expect([run.code, codesOf(run), run.records[0].result]).toEqual([0, codes, 'changed']);
  });

  test('commonAnnotations reach the template of a Job, which is named', async ({ local, skip }) => {
    const files = { 'base/web.yaml': JOB.replaceAll('old.io/k', 'other') };
    const build = await writeOverlay(local, skip, 'commonAnnotations: {old.io/k: v}\n', files);
    const run = await edit(local, SET);
    expect(codesOf(run)).toEqual(RESTARTS);
    expect(run.stderr).toContain('fails for a Job that exists already, such as web');
    expect(parseYaml((await build()).stdout).spec.template.metadata.annotations['old.io/k']).toBe('w');
  });
});
