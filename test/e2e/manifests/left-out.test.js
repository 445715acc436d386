import fc from 'fast-check';
import { expect } from 'vitest';
import { RuleAdvisor } from '../../../src/advisors/rule-advisor.ts';
import { withChanges } from '../../../src/model/change.ts';
import { UsageError } from '../../../src/util/errors.ts';
import { test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';
import { candidateOf, evaluatorOf } from '../../support/options.js';

async function edit(args, annotations) {
  const { rules, evaluator, evaluate } = await evaluatorOf(`cm --all ${args}`);
  const advisor = new RuleAdvisor(rules, evaluator, { shown: [] });
  const object = configMap('a', annotations);
  const { result, changes } = evaluate(object);
  advisor.see(candidateOf(object), evaluate(object));
  const after = result === 'planned' ? withChanges(object, changes) : object;
  const warnings = advisor.warnings([]).map(({ message }) => message);
  return { after: after.metadata.annotations ?? {}, warnings: warnings.filter((text) => !text.includes('repeat')) };
}

test.for([
  ['--rename x/*=y/* --replace y/a=/nomatch/z/', [/keeps a key out of --rename .* not moved/]],
  ['--rename x/*=y/* --replace x/a=/p/P/', [/not moved/]],
  ['--rename x/*=y/* --remove y/a', [/not moved/]],
  ['--rename x/*=y/* --set y/a=9 --overwrite', [/that value is dropped/]],
  ['--copy x/*=y/* --replace y/a=/o/0/', [/not copied/]],
  ['--rename x/*=y/* --remove x/a', []],
  ['--rename x/*=z/* --set b=1', []],
])('%s warns %s', async ([args, expected]) => {
  const { warnings } = await edit(args, { 'x/a': 'precious', 'y/a': 'other' });
  expect(warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('no rename loses a value in silence', async () => {
  const keys = ['x/a', 'x/b', 'y/a', 'y/b', 'z/a', 'c'];
  const key = fc.constantFrom(...keys);
  const pair = (from) => fc.shuffledSubarray(from, { minLength: 2, maxLength: 2 }).map((two) => two.join('='));
  const prefixes = pair(['x/*', 'y/*', 'z/*']);
  const other = fc.oneof(
    fc.tuple(fc.constantFrom('--rename', '--copy'), fc.oneof(pair(keys), prefixes)).map((words) => words.join(' ')),
    key.map((name) => `--set ${name}=new`),
    key.map((name) => `--remove ${name}`),
    key.map((name) => `--replace ${name}=/nomatch/z/`),
  );
  await fc.assert(
    fc.asyncProperty(prefixes, fc.array(other, { maxLength: 3 }), fc.subarray(keys), async (rename, others, held) => {
      const before = Object.fromEntries(held.map((name) => [name, `of ${name}`]));
      const { after, warnings } = await edit(
        [`--rename ${rename}`, ...others, '--overwrite=false'].join(' '),
        before,
      ).catch((error) => (error instanceof UsageError ? fc.pre(false) : Promise.reject(error)));
      const lost = held.filter(
        (name) => !Object.values(after).includes(before[name]) && !others.includes(`--remove ${name}`),
      );
      expect(lost.length).toBeLessThanOrEqual(warnings.filter((text) => text.includes('is dropped')).length);
    }),
    { numRuns: 1000 },
  );
});

test('two --map flags name the objects that only one of them knows', async ({ local }) => {
  local.write('owners.csv', 'a,b\n');
  local.write('tiers.csv', '1,2\n');
  const items = [
    configMap('both', { owner: 'a', tier: '1' }),
    configMap('half', { owner: 'a', tier: '9' }),
    configMap('neither', { owner: 'z' }),
    configMap('excluded', { owner: 'a', skip: 'yes' }),
  ];
  local.write('all.json', { apiVersion: 'v1', kind: 'List', items });
  const { code, results, stderr } = await local.records(
    '-f all.json --in-place --match !skip --map owner=owners.csv --map tier=tiers.csv',
  );
  expect([code, results]).toEqual([0, { both: 'changed' }]);
  expect(stderr).toMatch(/1 object: left out, as one --map .*\n.*configmap\/half \(all.json\), key tier/);
});
