import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const values = [
  ...'true yes Yes on OFF y n 0080 0644 1.10 1e3 12e3456 0x1F 0o17 0b-1 1_000 .5 .inf +1 null ~ << = 2026-12-25 1:30 - ? *a &a !a @a %a | > [a] {a} a,b a: é 😀'.split(
    ' ',
  ),
  ...[
    '',
    ' a',
    'a ',
    'a: b',
    'a #b',
    "it's",
    '"a"',
    'a\\b',
    'a\tb',
    'one\ntwo',
    'one\n',
    'one\n\n',
    '\n one',
    'a\r\nb',
    '\x1b\x7f\u0085\u2028',
  ],
];
const keys = values.map((_, index) => `k${index}`);
const annotationsWithValue = (yamlValue) =>
  `  annotations:\n${keys.map((key) => `    ${key}: ${yamlValue}\n`).join('')}`;

const annotationStyles = {
  'no annotations': '',
  'null annotations': '  annotations:\n',
  'empty braces': '  annotations: {}\n',
  'a flow map': '  annotations: {a: b}\n',
  'plain values': annotationsWithValue('x'),
  'single quotes': annotationsWithValue("'x'"),
  'literal blocks': annotationsWithValue('|\n      x'),
  'folded blocks': annotationsWithValue('>-\n      x'),
};

test.for(Object.keys(annotationStyles))(
  'editing a manifest with %s gives the same object as kubectl annotate --local',
  async (style, { cluster }) => {
    const input = `${HEAD}metadata:\n  name: a\n${annotationStyles[style]}data:\n  kept: "on"\n`;
    const pairs = values.map((value, index) => `${keys[index]}=${value}`);
    const edited = await cluster.run(
      ['-f', '-', '--local', '--overwrite', '--allow-empty', ...pairs.map((pair) => `--set=${pair}`)],
      { input },
    );
    const annotate = ['annotate', '--local', '--overwrite', '-f', '-', '-o', 'json'];
    const expected = JSON.parse(await cluster.kubectl([...annotate, ...pairs], input));
    expect(JSON.parse(await cluster.kubectl([...annotate, 'absent-'], edited.stdout))).toEqual(expected);
  },
);

test('-o json and -o yaml give unedited YAML values the same types as kubectl does', async ({ cluster }) => {
  const scalars =
    'yes Off n 0644 0080 0x1F 0o17 1_000 1e3 12e3456 -.5 1.10 ~ 2026-12-25 1:30 9223372036854775807 0x7fffffffffffffff e3 . 1.2.3'.split(
      ' ',
    );
  const input = `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\nspec:\n${[...scalars, '!!binary aGk=', '!Ref a'].map((text) => `- ${text}\n`).join('')}`;
  const read = (text) => cluster.kubectl('annotate --local -f - -o json absent-', text);
  for (const format of ['json', 'yaml']) {
    expect(await read((await cluster.run(`-f - --local -o ${format}`, { input })).stdout)).toBe(await read(input));
  }
});

test('--local prints the manifests of a folder as one stream that kubectl accepts', async ({ cluster }) => {
  cluster.write('deploy/a.json', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } });
  cluster.write('deploy/b.yaml', `\uFEFF---\n${HEAD}metadata:\n  name: b`);
  cluster.write('deploy/values.yaml', 'replicas: 3\n');
  await cluster.kubectl('create -f -', (await cluster.run('-f deploy --local --set owner=new')).stdout);
  expect(await cluster.owners()).toEqual({ a: 'new', b: 'new' });
});
