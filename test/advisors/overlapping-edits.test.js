import fc from 'fast-check';
import { expect, test } from 'vitest';
import { overlappingEditsAdvisor } from '../../src/advisors/overlapping-edits.ts';
import { objectAfterChanges } from '../../src/model/change.ts';
import { UsageError } from '../../src/util/errors.ts';
import { configMap } from '../support/objects.js';
import { candidateOf, evaluatorOf } from '../support/options.js';

/** Edits a ConfigMap. Returns its new annotations, and the effect that each warning reports. */
async function editAnnotations(args, annotations) {
  const { rules, evaluate } = await evaluatorOf(`cm --all ${args}`);
  const object = configMap('a', annotations);
  const evaluation = evaluate(object);
  const warnings = overlappingEditsAdvisor(rules).checkObject?.(candidateOf(object), evaluation) ?? [];
  const edited = evaluation.result === 'planned' ? objectAfterChanges(object, evaluation.changes) : object;
  return { after: edited.metadata.annotations ?? {}, effects: warnings.map(({ details }) => details.effect) };
}

test.for([
  ['--rename x/*=y/* --replace y/a=/nomatch/z/', ['not-moved']],
  ['--rename x/*=y/* --replace x/a=/p/P/', ['not-moved']],
  ['--rename x/*=y/* --remove y/a', ['not-moved']],
  ['--rename x/*=y/* --set y/a=9 --overwrite', ['value-dropped']],
  ['--copy x/*=y/* --replace y/a=/o/0/', ['not-copied']],
  ['--rename x/*=y/* --remove x/a', []],
  ['--rename x/*=z/* --set b=1', []],
])('%s gives the warnings %j', async ([args, expected]) => {
  const { effects } = await editAnnotations(args, { 'x/a': 'present', 'y/a': 'other' });
  expect(effects).toEqual(expected);
});

test('a rename never loses a value without a warning', async () => {
  const keys = ['x/a', 'x/b', 'y/a', 'y/b', 'z/a', 'c'];
  const key = fc.constantFrom(...keys);
  const pair = (from) => fc.shuffledSubarray(from, { minLength: 2, maxLength: 2 }).map((two) => two.join('='));
  const prefixes = pair(['x/*', 'y/*', 'z/*']);
  const otherEdit = fc.oneof(
    fc.tuple(fc.constantFrom('--rename', '--copy'), fc.oneof(pair(keys), prefixes)).map((words) => words.join(' ')),
    key.map((name) => `--set ${name}=new`),
    key.map((name) => `--remove ${name}`),
    key.map((name) => `--replace ${name}=/nomatch/z/`),
  );
  await fc.assert(
    fc.asyncProperty(
      prefixes,
      fc.array(otherEdit, { maxLength: 3 }),
      fc.subarray(keys),
      async (rename, otherEdits, presentKeys) => {
        const before = Object.fromEntries(presentKeys.map((name) => [name, `of ${name}`]));
        const { after, effects } = await editAnnotations(
          [`--rename ${rename}`, ...otherEdits, '--overwrite=false'].join(' '),
          before,
        ).catch((error) => (error instanceof UsageError ? fc.pre(false) : Promise.reject(error)));
        const lostKeys = presentKeys.filter(
          (name) => !Object.values(after).includes(before[name]) && !otherEdits.includes(`--remove ${name}`),
        );
        expect(lostKeys.length).toBeLessThanOrEqual(effects.filter((effect) => effect === 'value-dropped').length);
      },
    ),
    { numRuns: 1000 },
  );
});
