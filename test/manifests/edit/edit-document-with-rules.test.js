import { expect, test } from 'vitest';
import { editObjectsInDocument } from '../../../src/manifests/edit/edit-document.ts';
import { parseDocuments } from '../../../src/manifests/read/documents.ts';
import { manifestsIn } from '../../../src/manifests/read/manifest.ts';
import { evaluatorForRules } from '../../../src/rules/evaluator.ts';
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

async function textAfterRules(commands) {
  const evaluators = await Promise.all(commands.map((command) => evaluatorOf(`-f - --local --overwrite ${command}`)));
  const { evaluate } = evaluatorForRules(
    evaluators.flatMap(({ rules }) => rules),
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
])('the rules %j, applied in order, change only the text that they must', async ([commands, replacements]) => {
  expect(await textAfterRules(commands)).toBe(replacements.reduce((text, pair) => text.replace(...pair), DEPLOYMENT));
});
