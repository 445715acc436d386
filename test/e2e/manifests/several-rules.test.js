import { describe, expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { HEAD } from '../../support/manifests.js';

const indented = (entries, indent) => entries.map((entry) => `${indent}${entry}\n`).join('');
const manifest = (entries) => `${HEAD}metadata:\n  name: a\n  annotations:\n${indented(entries, '    ')}`;
const values = (entries) => `podAnnotations:\n${indented(entries, '  ')}`;
const rename = (from, to) => ({ match: from, rename: `${from}=${to}` });

/** Applies the rules to the text in one run, and returns the new text. */
async function applyRules(local, text, rules) {
  local.write('f.yaml', text);
  local.write('rules.json', JSON.stringify({ rules }));
  expect(await local.run('-f f.yaml --in-place --rules rules.json')).toMatchObject({ code: 0 });
  return local.read('f.yaml');
}

describe.for([
  ['an object', manifest, false, false],
  ['an object, with nested rules', manifest, true, false],
  ['a patch', manifest, false, true],
  ['Helm values', values, true, false],
])('in %s', ([, textWith, nested, isPatch]) => {
  test.for([
    [
      ['a: 9090 # one', 'b: true # two'],
      [rename('a', 'c'), rename('b', 'a')],
    ],
    [
      ['a: 9090 # one', 'b: true # two'],
      [rename('a', 't'), rename('b', 'a'), rename('t', 'b')],
    ],
    [
      ['a: 9090 # one', 'z: x'],
      [rename('a', 'b'), rename('b', 'c')],
    ],
    [
      ['a: null # one', 'z: x'],
      [rename('a', 'b'), rename('b', 'c')],
    ],
    [
      ['a: null # one', 'b: x # two'],
      [rename('a', 'c'), rename('b', 'a')],
    ],
    [
      ['a: x # one', 'b: null # two'],
      [rename('a', 'c'), rename('b', 'a')],
    ],
    [
      ['a: x # one', 'z: x'],
      [rename('a', 'b'), { match: 'z', set: 'a=new' }, rename('a', 'c')],
    ],
    [
      ['a: 9090 # one', 'z: x'],
      [rename('a', 'c'), { match: 'c', set: 'c=80' }],
    ],
  ])('rules on %j leave the same text as one run for each: %j', async ([entries, plainRules], { local }) => {
    if (isPatch) local.write('kustomization.yaml', 'patches:\n- path: f.yaml\n');
    const rules = plainRules.map((rule) => ({ ...rule, nested }));
    let expected = textWith(entries);
    for (const rule of rules) expected = await applyRules(local, expected, [rule]);
    expect(expected).not.toBe(textWith(entries));
    expect(await applyRules(local, textWith(entries), rules)).toBe(expected);
  });
});

const deployment = (metadata) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
${metadata}spec:
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        old: pod
`;

describe.for([
  ['its own annotations', '  annotations:\n    old: own\n    port: 80\n'],
  ['no annotations', ''],
  ['null annotations', '  annotations:\n'],
])('beside a nested rule, on an object with %s', ([, metadata]) => {
  test.for([
    { match: '!owner', set: ['owner=a', 'port=80'] },
    { match: '!owner', 'set-label': 'tier=gold' },
    { match: '!owner', 'set-field': '.spec.strategy.type=RollingUpdate', overwrite: true },
    { match: '!owner', 'pod-template': true, set: 'owner=a' },
  ])('the ordinary rule %j does what it does alone', async (ordinary, { local }) => {
    const nested = { ...rename('old', 'new'), nested: true };
    const text = `${deployment(metadata)}---\n${values(['old: values'])}`;
    const expected = await applyRules(local, await applyRules(local, text, [nested]), [ordinary]);
    expect(await applyRules(local, text, [nested, ordinary])).toBe(expected);
  });
});

test.for([
  ['metadata', {}],
  ['pod template', { 'pod-template': true }],
])('beside a nested rule, a sheet row for the map "%s" does what it does alone', async ([map, keys], { local }) => {
  local.write('sheet.csv', `kind,name,owner,was owner,in file,in map\ndeployment.apps,web,a,,f.yaml,${map} #2\n`);
  const rules = [
    { ...rename('old', 'new'), nested: true },
    { table: 'sheet.csv', ...keys },
  ];
  const text = `${deployment('')}---\n${deployment('')}`;
  const expected = await applyRules(local, await applyRules(local, text, [rules[0]]), [rules[1]]);
  expect(expected.match(/owner: a/g)).toHaveLength(1);
  expect(await applyRules(local, text, rules)).toBe(expected);
});

test('a pod-template rule and a nested rule that use the same key are refused', async ({ local }) => {
  const rules = [
    { ...rename('old', 'new'), nested: true },
    { match: 'new', 'pod-template': true, set: 'owner=a' },
  ];
  local.write('f.yaml', deployment(''));
  local.write('rules.json', JSON.stringify({ rules }));
  expect(await local.run('-f f.yaml --in-place --rules rules.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot both use new'),
  });
});
