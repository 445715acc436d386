import { expect } from 'vitest';
import { editObjectsInDocument } from '../../../src/manifests/edit/edit-document.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../../src/manifests/read/manifest.ts';
import { evaluatorForRules } from '../../../src/rules/evaluator.ts';
import { test } from '../../support/fixtures.js';
import { candidateOf, evaluatorOf } from '../../support/options.js';

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    a: '120' # seconds
    z: last
spec:
  template:
    metadata:
      annotations:
        a: "1" # pod
        z: last
`;

async function afterRules(commands) {
  const judges = await Promise.all(commands.map((command) => evaluatorOf(`-f - --local --overwrite ${command}`)));
  const { evaluate } = evaluatorForRules(
    judges.flatMap(({ rules }) => rules),
    {},
  );
  const [source] = parseDocuments(DEPLOYMENT, 'test');
  const [manifest] = manifestsIn(source);
  return editObjectsInDocument(
    source,
    [manifest],
    new Map([[manifest, evaluate(candidateOf(manifest.object)).changes]]),
  ).text;
}

test.for([
  [['--rename a=b', '--replace b=/$/s/'], [["a: '120'", "b: '120s'"]]],
  [['--rename a=b', '--rename b=c'], [["a: '120'", "c: '120'"]]],
  [['--rename a=b', '--set a=new'], [["'120' # seconds\n    z: last", '\'new\' # seconds\n    z: last\n    b: "120"']]],
  [
    ['--rename a=b', '--pod-template --rename a=c'],
    [
      ["a: '120'", "b: '120'"],
      ['a: "1"', 'c: "1"'],
    ],
  ],
  [
    ['--rename a=b', '--pod-template --set a=2'],
    [
      ["a: '120'", "b: '120'"],
      ['"1"', '"2"'],
    ],
  ],
  [['--pod-template --to-label a --remove a --remove z'], [[/annotations:\n +a: "1".*/s, 'labels:\n        a: "1"\n']]],
  [
    ['--pod-template --set y=x --set-label l=x', "--set-field .spec.a['b.c']={.metadata.name}"],
    [[/$/, '        "y": x\n      labels:\n        l: x\n  a:\n    b.c: web\n']],
  ],
])('%j changes only what it must', async ([commands, replacements]) => {
  expect(await afterRules(commands)).toBe(replacements.reduce((text, pair) => text.replace(...pair), DEPLOYMENT));
});

const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  annotations:\n    k: v\n';

test.for([
  ['', 0, 'spec:\n  selector:\n    app: v\n'],
  ['spec:\n  selector: null\n', 1, 'spec:\n  selector: null\n'],
])('a kustomize patch with %j gains a field unless it deletes the map', async ([spec, code, after], { local }) => {
  local.write('o/kustomization.yaml', 'patches:\n- path: patch.yaml\n');
  local.write('o/patch.yaml', SERVICE + spec);
  const run = await local.run('-f o --in-place --match k --set-field .spec.selector.app={.metadata.annotations.k}');
  expect([run.code, local.read('o/patch.yaml')]).toEqual([code, SERVICE + after]);
});

test.for([
  ['.spec.secret.a=x', 1],
  ['.spec.open=x{.spec.secret.b}', 1],
  ['.spec.open=x', 0],
])('under SOPS, %s exits %i', async ([edit, code], { local }) => {
  const seal = 'sops:\n  mac: ENC[x]\n  mac_only_encrypted: true\n  encrypted_regex: ^secret$\n';
  local.write('a.yaml', `${SERVICE}spec:\n  secret:\n    b: ENC[y]\n${seal}`);
  expect((await local.run(`-f a.yaml --in-place --set-field ${edit}`)).code).toBe(code);
});
