import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';

const RENAME = '--match old/* --rename old/*=new/*';

async function editFile(local, text, args = RENAME) {
  local.write('f.yaml', text);
  const run = await local.records(`-f f.yaml --in-place --nested ${args}`);
  return { ...run, text: local.read('f.yaml') };
}

const helmRelease = (field) =>
  `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  ${field}:\n    podAnnotations: {old/a: x}\n`;
const mergeWithOverride = 'a:\n  annotations: &a\n    old/a: x\nb:\n  annotations:\n    <<: *a\n    old/a: z\n';
const addOperation = (key) => `- {op: add, path: /metadata/annotations/${key}, value: x}\n`;

test.for([
  ...['values', 'keys', 'length'].map((field) => [`spec.${field} of an object`, helmRelease(field)]),
  ['a merged key and its override', mergeWithOverride],
  ['the operations of a transformer', `kind: PatchJson6902Transformer\njsonOp: |\n  ${addOperation('old~1a')}`],
  ['the patches of a transformer', 'kind: PatchStrategicMergeTransformer\npatches: |\n  annotations: {old/a: x}\n'],
])('--nested renames a key in %s', async ([, text], { local }) => {
  expect(await editFile(local, text)).toMatchObject({ code: 0, text: text.replaceAll('old', 'new') });
});

test.for([
  [
    'a merged key whose override is not renamed',
    mergeWithOverride,
    '--match old/a=x --rename old/a=new/a',
    /anchor shares/,
  ],
  [
    'the key of a JSON patch operation to the key of another operation',
    addOperation('old~1a') + addOperation('new~1a').replace('x}', 'z}'),
    RENAME,
    /already.*\n.*f\.yaml:1/,
  ],
])('a rename fails for %s', async ([, text, args, cause], { local }) => {
  expect(await editFile(local, text, args)).toMatchObject({ code: 1, text, stderr: expect.stringMatching(cause) });
});

test.for([
  ['-l tier=gold --match old/a --rename old/a=new/a', true],
  ['--where @.spec.type=="NodePort" --match old/a --set old/a=z', true],
  ['--match old/a=base --rename old/a=new/a', true],
  ['--match old/a=base --set old/a=z', false],
  [RENAME, false],
])('%s warns that a base is selected and its patches are not: %s', async ([args, warns], { local }) => {
  const service = (metadata) => `apiVersion: v1\nkind: Service\nmetadata: {name: a, ${metadata}}\n`;
  local.write('base.yaml', `${service('labels: {tier: gold}, annotations: {old/a: base}')}spec: {type: NodePort}\n`);
  local.write('patch.yaml', service('annotations: {old/a: overlay}'));
  local.write(
    'kustomization.yaml',
    `resources: [base.yaml]\npatches:\n- path: patch.yaml\n- target: {name: a}\n  patch: |\n    ${addOperation('old~1a')}`,
  );
  const { code, stderr } = await local.records(`-f . --in-place --nested ${args}`);
  expect(code).toBe(0);
  expect(/2 .*not selected.*\n.*kustomization\.yaml/.test(stderr), stderr).toBe(warns);
});
