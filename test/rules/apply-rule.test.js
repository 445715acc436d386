import fc from 'fast-check';
import { expect, test } from 'vitest';
import { objectAfterChanges, reverseChanges } from '../../src/model/change.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { evaluatorOf } from '../support/options.js';
import { scratchFiles } from '../support/scratch.js';

/** Evaluates the flags on a live ConfigMap. `after` is its metadata with the changes made. */
async function evaluateConfigMap(args, annotations, labels) {
  const { evaluate } = await evaluatorOf(`cm --all ${args}`, { isRecorded: true, isLive: true });
  const object = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a', uid: 'u', resourceVersion: '1', annotations, labels },
  };
  const evaluation = evaluate(object);
  return { ...evaluation, object, after: objectAfterChanges(object, evaluation.changes).metadata };
}

test.for([
  ['--set a=1.10', {}, { a: '1.10' }],
  ['--set constructor=x', {}, { constructor: 'x' }],
  ['--match a --set a=2', { a: '1' }, { a: '2' }],
  ['--match x/* --set x/a=2', { 'x/a': '1' }, { 'x/a': '2' }],
  ['--where @.metadata.annotations.a --set a=2', { a: '1' }, { a: '2' }],
  ['--set a=2 --overwrite', { a: '1' }, { a: '2' }],
  ['--remove a', { a: '1' }, undefined],
  ['--remove kubectl*', { kubectl: '1', [LAST_APPLIED]: '{}' }, { [LAST_APPLIED]: '{}' }],
  ['--rename a=b', { a: '' }, { b: '' }],
  ['--rename a=b', { a: '1', b: '1' }, { b: '1' }],
  ['--copy a=b --copy b=a --overwrite', { a: '1', b: '2' }, { a: '2', b: '1' }],
  ['--copy a=b --replace a=/1/2/', { a: '1' }, { a: '2', b: '1' }],
  ['--rename x/*=y/*', { 'x/a': '1', 'xx/a': '2' }, { 'y/a': '1', 'xx/a': '2' }],
  ['--rename x/*=y/* --rename x/a=z', { 'x/a': '1', 'x/b': '2' }, { z: '1', 'y/b': '2' }],
  ['--copy x/*=y/* --copy x/a=z', { 'x/a': '1' }, { 'x/a': '1', z: '1' }],
  ['--rename x/*=y/* --set y/a=9', { 'x/a': '1' }, { 'y/a': '9' }],
  [
    '--rename x/*=y/* --replace y/a=/no/z/',
    { 'x/a': '1', 'x/b': '2', 'y/a': '3' },
    { 'x/a': '1', 'y/a': '3', 'y/b': '2' },
  ],
  ['--rename x/*=y/* --rename y/a=z', { 'x/a': '1', 'y/a': '2' }, { 'x/a': '1', z: '2' }],
  ['--rename x/*=y/* --copy b=y/a', { 'x/a': '1', b: '2' }, { 'x/a': '1', 'y/a': '2', b: '2' }],
  ['--rename x/*=y/* --replace y/a=/no/z/', { 'x/a': '1', 'y/a': '1' }, { 'y/a': '1' }],
  ['--replace d=/^(.{3}).*/$1/', { d: 'ab😀cd' }, { d: 'ab😀' }],
  ['--replace d=/[^\\w-.\\@]/_/g', { d: 'a-😀@b' }, { d: 'a-_@b' }],
  ['--replace d=/[\\ud800-\\udfff]//g', { d: 'a😀b' }, { d: 'ab' }],
  ['--remove x/* --set x/a=9 --overwrite', { 'x/a': '1', 'x/b': '2' }, { 'x/a': '9' }],
  ['--replace a=/com/\\.io\\$1/', { a: 'com' }, { a: '.io$1' }],
  ['--replace a=/o/0/', { a: 'foo' }, { a: 'f0o' }],
  ['--replace a=/O/0/gi --overwrite=false', { a: 'foo' }, { a: 'f00' }],
  ['--replace a=#(.)/(.)#$2\\#$1$$#', { a: 'x/y' }, { a: 'y#x$' }],
  ['--replace a=/\\//-/', { a: 'x/y' }, { a: 'x-y' }],
  ['--replace a=|\\||-|', { a: 'x|y' }, { a: 'x-y' }],
])('%s turns %j into %j', async ([args, before, after]) => {
  const evaluation = await evaluateConfigMap(args, before);
  expect([evaluation.result, evaluation.after.annotations]).toEqual(['planned', after]);
});

test.for([
  '--set a=1',
  '--remove b',
  '--rename b=c',
  '--copy b=a',
  '--replace b=/1/2/',
  '--replace a=/x/y/',
  '--to-label b',
])('%s leaves an object unchanged when there is nothing to do', async (args) => {
  expect(await evaluateConfigMap(args, { a: '1' })).toMatchObject({ result: 'unchanged', changes: [] });
});

test.for([
  ['--match !ownr --set owner=none', { owner: 'a' }, 'overwrite-needed', { field: 'annotations', key: 'owner' }],
  ['--match a --set a=2 --overwrite=false', { a: '1' }, 'overwrite-needed', { key: 'a', isInRulesFile: false }],
  ['--match a --rename a=b', { a: '1', b: '2' }, 'overwrite-needed', { field: 'annotations', key: 'b' }],
  ['--match app --to-label app', { app: 'other' }, 'overwrite-needed', { field: 'labels', key: 'app' }],
  ['--to-label owner', { owner: 'a@example.com' }, 'invalid-label-value', { label: 'owner' }],
  ['--rename x/*=z/* --rename y/*=z/*', { 'x/a': '1', 'y/a': '2' }, 'conflicting-edits', { key: 'z/a' }],
  ['--rename x*=y/*', { 'x/a': '1' }, 'invalid-key', { key: 'y//a', syntaxError: 'several slashes' }],
  ['--replace d=/\\ud83d//', { d: '😀' }, 'invalid-unicode', { key: 'd' }],
  ['--set b=é', { a: 'x'.repeat(262_141) }, 'annotations-too-large', { maxBytes: 262_144 }],
])('%s fails the object', async ([args, annotations, code, details]) => {
  expect(await evaluateConfigMap(args, annotations, { app: 'web' })).toMatchObject({
    result: 'failed',
    reason: { code, details },
  });
});

test('a rename requires the new key to keep its value, if that key has the value already', async () => {
  const { patchDetails } = await evaluateConfigMap('--rename a=b', { a: '1', b: '1' });
  expect(patchDetails.requires).toEqual([{ field: 'annotations', key: 'b', value: '1' }]);
});

test('the reason for a failure names the rule that caused it', async () => {
  const [rulesFile] = scratchFiles({
    'rules.yaml': 'rules:\n- {name: first, set: b=1}\n- {name: second, set: a=2}\n',
  });
  const { reason } = await evaluateConfigMap(`--rules ${rulesFile}`, { a: '1' });
  expect(reason).toEqual({
    code: 'overwrite-needed',
    details: { field: 'annotations', key: 'a', isInRulesFile: true },
    rule: 'second',
  });
});

test('an edit may make the annotations exactly as large as the limit', async () => {
  expect((await evaluateConfigMap('--set b=é', { a: 'x'.repeat(262_140) })).result).toBe('planned');
});

test('the order of flags never matters, and reversed changes restore the object', async () => {
  const flags = [
    '--set a=1',
    '--remove b',
    '--remove x/*',
    '--rename c=d',
    '--copy a=x/a',
    '--rename x/*=y/*',
    '--copy y/*=x/*',
    '--replace e=/1/2/',
    '--to-label a',
  ];
  const annotations = fc.dictionary(fc.constantFrom(...'abcde', 'x/a', 'x/b', 'y/a'), fc.constantFrom('', '1', '2'), {
    minKeys: 1,
    noNullPrototype: true,
  });
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(flags, { minLength: 2 }), annotations, async (chosen, before) => {
      const shuffled = await evaluateConfigMap(`--overwrite ${chosen.join(' ')}`, before);
      const sorted = await evaluateConfigMap(`--overwrite ${chosen.toSorted().join(' ')}`, before);
      expect([shuffled.result, shuffled.after]).toEqual([sorted.result, sorted.after]);
      expect(
        objectAfterChanges(objectAfterChanges(shuffled.object, shuffled.changes), reverseChanges(shuffled.changes)),
      ).toEqual(shuffled.object);
    }),
  );
});
