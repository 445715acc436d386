import { realpathSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { useOracles } from '../../support/oracles.js';

/** In each test, the line that a finding must point at ends in this comment. */
const HERE = '# here';

const service = (metadata = '', spec = '') =>
  `apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n${metadata}${spec && `spec:\n${spec}`}`;
const owner = (text) => `  annotations:\n    pager: p\n    owner: ${text}\n`;
const indented = (text, spaces = 4) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
const inlinePatch = (text) => `patches:\n- target: {kind: Service}\n  patch: |-\n${indented(text)}`;

function writeFiles(local, files) {
  for (const [name, text] of Object.entries(files)) local.write(name, text);
  return Object.entries(files).flatMap(([name, text]) =>
    text.split('\n').flatMap((line, index) => (line.trimEnd().endsWith(HERE) ? `${name}:${index + 1}` : [])),
  );
}

async function findings(local, source, job, options) {
  const args = [...source, '--local', '--check', '-o', 'github', ...job.split(' ')];
  const { code, stdout, stderr } = await local.run(args, options);
  expect(code, stderr).toBe(3);
  expect(stdout).not.toContain('cannot find the source');
  return [...stdout.matchAll(/^::error (?:file=(.*?),line=(\d+))?/gm)]
    .map(([, file, line]) => `${file}:${line}`)
    .sort();
}

describe('kustomize', () => {
  const cases = {
    'the base': { base: service(owner(`a ${HERE}`)) },
    'a patch file': {
      overlay: 'patches:\n- path: patch.txt\n',
      files: { 'prod/patch.txt': service(owner(`a ${HERE}`)) },
    },
    'the later of two patches with the same value': {
      overlay: `${inlinePatch(service(owner('a')))}- patch: |-\n${indented(service(owner(`a ${HERE}`)))}`,
    },
    'a JSON patch operation': {
      overlay: inlinePatch(`- op: replace\n  path: /metadata/annotations/owner ${HERE}\n  value: a\n`),
    },
    'a JSON patch that replaces the map': {
      overlay: inlinePatch(`- op: add\n  path: /metadata/annotations\n  value:\n    owner: a ${HERE}\n`),
    },
    'a JSON patch that tests the whole map': {
      base: service(`  labels: {app: web}\n${owner('a')}`),
      overlay: inlinePatch(
        `- op: test\n  path: /metadata/labels\n  value: {app: web}\n- op: add\n  path: /metadata/annotations/owner ${HERE}\n  value: a\n`,
      ),
    },
    commonAnnotations: { overlay: `namePrefix: p-\ncommonAnnotations:\n  owner: a ${HERE}\n` },
    'a transformer': {
      overlay: 'transformers: [t.yaml]\n',
      files: {
        'prod/t.yaml': `apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata: {name: t}\nannotations:\n  owner: a ${HERE}\nfieldSpecs:\n- {path: metadata/annotations, create: true}\n`,
      },
    },
    "a generator's options": {
      base: service(),
      overlay: `generatorOptions:\n  annotations: {owner: a}\nconfigMapGenerator:\n- name: c\n  literals: [k=v]\n  options:\n    annotations:\n      owner: a ${HERE}\n`,
    },
    'a replacement': {
      base: service(owner('unset')),
      overlay: `- team.yaml\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.team}\n  targets:\n  - select: {kind: Service}\n    fieldPaths: [metadata.annotations.owner]\n`,
      files: {
        'prod/team.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: t}\ndata:\n  other: a\n  team: a ${HERE}\n`,
      },
    },
    'an anchor, among names that YAML 1.1 reads as booleans': {
      base: `apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Service\n  metadata:\n    name: web\n    labels: &shared\n      owner: a ${HERE}\n    annotations: *shared\n  spec: {ports: [{name: n, port: 0644}], y: 1.10}\n`,
    },
    'a later document of a file with CRLF': {
      base: `# none\n---\n${service().replace('web', 'db')}---\n${service(owner(`a ${HERE}`))}`.replaceAll(
        '\n',
        '\r\n',
      ),
    },
    'the manifest, for an absent key': {
      base: service(`  annotations: ${HERE}\n    pager: p\n`),
      overlay: 'commonAnnotations: {tier: x}\n',
      job: '--match !owner',
    },
    'the manifest, for an absent map that a patch replaces': {
      base: service().replace('metadata:', `metadata: ${HERE}`),
      overlay: inlinePatch('- op: add\n  path: /metadata/annotations\n  value: {pager: p}\n'),
      job: '--set owner=b',
    },
    'the patch that deletes the key': {
      overlay: `patches:\n- patch: |-\n${indented(service(`  annotations:\n    owner: null ${HERE}\n`))}`,
      job: '--match !owner',
    },
    'a label': { overlay: `labels:\n- pairs:\n    team: x ${HERE}\n`, job: '-l team=x' },
    'a field below spec': {
      base: service('', '  type: NodePort\n'),
      overlay: inlinePatch(`- op: replace\n  path: /spec/type ${HERE}\n  value: NodePort\n`),
      job: '--set-field .spec.type=ClusterIP --overwrite',
    },
    'each change in its own file': {
      base: service(owner(`a ${HERE}`)),
      overlay: `commonAnnotations:\n  tier: x ${HERE}\n`,
      job: '--match owner=a --set owner=b --remove tier',
    },
    'each nested map': {
      base: service(owner(`a ${HERE}`), '  extra:\n    annotations: {owner: z}\n'),
      overlay: inlinePatch(service('', `  extra:\n    annotations:\n      owner: a ${HERE}\n`)),
      job: '--nested --match owner=a',
    },
  };

  test.for(Object.keys(cases))('a finding points at %s', async (name, { local }) => {
    const { base = service(owner('a')), overlay = '', files, job = '--match owner=a' } = cases[name];
    const marked = writeFiles(local, {
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': base,
      'prod/kustomization.yaml': `resources:\n- ../base\n${overlay}`,
      ...files,
    });
    expect(await findings(local, ['-k', '.', '-R'], job)).toEqual(marked.sort());
  });

  test('paths start at the current folder, and a source may be outside the repository', async ({ local }) => {
    writeFiles(local, {
      'shared/kustomization.yaml': 'resources: [web.yaml]\n',
      'shared/web.yaml': service(owner('a')),
      'repo/prod/kustomization.yaml': 'resources: [../../shared]\n',
      'repo/docs/readme': '',
    });
    await local.shell('git init -q repo');
    for (const folder of ['../prod', '../../shared']) {
      const found = await findings(local, ['-k', folder], '--match owner=a', { cwd: local.path('repo/docs') });
      expect(found).toEqual(['../../shared/web.yaml:7']);
    }
  });

  test('an object from a remote base points at the entry that lists the base', async ({ local }) => {
    writeFiles(local, {
      'remote/kustomization.yaml': 'resources: [web.yaml]\n',
      'remote/web.yaml': service(owner('a')),
    });
    await local.shell('cd remote && git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm one');
    const marked = writeFiles(local, {
      'prod/kustomization.yaml': `namespace: shop\nresources:\n- file://${realpathSync(local.path('remote'))} ${HERE}\n`,
    });
    expect(await findings(local, ['-k', 'prod'], '--match owner=a')).toEqual(marked);
  });
});

describe('Helm', () => {
  const withValues = '  annotations:\n    {{- toYaml .Values.service.annotations | nindent 4 }}\n';
  const cases = {
    "the chart's default": {
      defaults: `service:\n  annotations:\n    owner: a ${HERE}\n`,
      values: 'service:\n  annotations: {pager: p}\n',
    },
    'the values that override an equal default': {
      defaults: 'service:\n  annotations: {owner: a}\n',
      values: `service:\n  annotations:\n    owner: a ${HERE}\n`,
    },
    'a scalar, and not its equals': {
      template: service(owner('{{ .Values.team | quote }}')),
      defaults: 'team: a\nzone: a\n',
      values: `region: a\nteam: a ${HERE}\n`,
    },
    'a scalar, beside an equal one that must not change': {
      template: `{{ if ne .Values.zone "a" }}{{ fail "zone" }}{{ end }}\n${service(owner('{{ .Values.team }}'))}`,
      values: `zone: a\nteam: a ${HERE}\n`,
    },
    'the template': { template: service(`  labels:\n    owner: {{ .Release.Name }}\n${owner(`a ${HERE}`)}`) },
    'a named template': {
      template: service('  annotations:\n    {{- include "owner" . | nindent 4 }}\n'),
      files: { 'chart/templates/_helpers.tpl': `{{- define "owner" -}}\nowner: a ${HERE}\n{{ end }}\n` },
    },
    'the template, for an absent key': {
      template: service().replace('metadata:', `metadata: ${HERE}`),
      job: '--match !owner',
    },
    'a map, when the schema refuses a marker in another one': {
      defaults: 'podLabels: {app: web}\n',
      values: `service:\n  annotations:\n    owner: a ${HERE}\n`,
      files: {
        'chart/values.schema.json': JSON.stringify({
          properties: { podLabels: { additionalProperties: false, properties: { app: {} } } },
        }),
      },
    },
    'an object in the values, for an absent key': {
      template: '{{ range .Values.extraObjects }}\n{{ toYaml . }}\n{{ end }}\n',
      values: `extraObjects:\n- apiVersion: v1\n  kind: Service\n  metadata: ${HERE}\n    name: web\n`,
      job: '--match !owner',
    },
    'values that only a script names': {
      values: `service:\n  annotations:\n    owner: a ${HERE}\n`,
      files: { 'render.sh': 'helm template shop chart -f prod.yaml\n' },
      command: 'sh render.sh',
    },
    'values that a wildcard names': {
      defaults: 'service:\n  annotations: {owner: a}\n',
      values: `service:\n  annotations:\n    owner: a ${HERE}\n`,
      command: 'helm template shop chart -f pro*.yaml',
    },
  };

  test.for(Object.keys(cases))('a finding points at %s', async (name, { local, skip }) => {
    useOracles(local, skip, 'kubernetes-helm');
    const { template = service(withValues), defaults = '', values = '', files, job = '--match owner=a' } = cases[name];
    const marked = writeFiles(local, {
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'chart/values.yaml': defaults,
      'chart/templates/web.yaml': template,
      'prod.yaml': values,
      ...files,
    });
    const { command = 'helm template shop chart -f prod.yaml' } = cases[name];
    expect(await findings(local, ['--build', command], job)).toEqual(marked);
  });
});

describe('a failed trace loses only the lines, and says so', () => {
  async function expectNoLines(local, command, cause, options) {
    local.write('web.yaml', service(owner('a')));
    const { code, records, stderr } = await local.records(
      ['--build', command, '--local', '--match', 'owner=a'],
      options,
    );
    expect(code, stderr).toBe(0);
    expect(records.map(({ name, file }) => [name, file])).toEqual([['web', undefined]]);
    expect(stderr).toContain('cannot find the source lines');
    expect(stderr).toContain(cause);
  }

  test('if the build works only in the repository', ({ local }) =>
    expectNoLines(local, 'test "$PWD" = "$ONLY_IN" && cat web.yaml', 'in a copy', {
      env: { ONLY_IN: realpathSync(local.folder) },
    }));

  test('if the build refuses every marker', ({ local }) =>
    expectNoLines(local, '! grep -q zq web.yaml && cat web.yaml', 'marker keys'));

  test('if the build reads past the copy', ({ local }) =>
    expectNoLines(local, 'cat "$SOURCES/web.yaml"', 'none of its objects', { env: { SOURCES: local.folder } }));

  test('if there is no place for the copy', ({ local }) =>
    expectNoLines(local, 'cat web.yaml', 'private copy', { env: { TMPDIR: local.path('absent') } }));
});
