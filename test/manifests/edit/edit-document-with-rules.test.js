import { expect, test } from 'vitest';
import { editText } from '../../support/manifests.js';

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

test.for([
  [['--rename a=b', '--replace b=/$/s/'], [["a: '120'", "b: '120s'"]]],
  [['--rename a=b', '--rename b=c'], [["a: '120'", "c: '120'"]]],
  [
    ['--rename a=b', '--set a=new'],
    [["a: '120' # seconds\n    z: last", "b: '120' # seconds\n    z: last\n    a: new"]],
  ],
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
  expect(await editText(DEPLOYMENT, ...commands)).toBe(
    replacements.reduce((text, pair) => text.replace(...pair), DEPLOYMENT),
  );
});

test.for([
  ['a: 9090 # port\n  b: true # flag', 'c: 9090 # port\n  a: true # flag'],
  ['a: 9090\n  b: "9090"', 'c: 9090\n  a: "9090"'],
])('renames in two rules give what two commands give for %j', async ([before, after]) => {
  const commands = ['--nested --match a --rename a=c', '--nested --match b --rename b=a'];
  const values = (entries) => `podAnnotations:\n  ${entries}\n`;
  expect(await editText(values(before), ...commands)).toBe(values(after));
  expect(await editText(await editText(values(before), commands[0]), commands[1])).toBe(values(after));
});
