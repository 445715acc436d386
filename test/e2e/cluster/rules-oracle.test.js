import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { configMap } from '../../support/objects.js';

const key = fc.constantFrom('a', 'b', 'x/a', 'x/b', 'y/a');
const value = fc.constantFrom('1', '2', '12');
const label = fc.constantFrom('a', 'app');
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const keyPair = fc.oneof(
  fc.uniqueArray(key, { minLength: 2, maxLength: 2 }).map((pair) => pair.join('=')),
  fc.constantFrom('x/*=y/*', 'y/*=x/*'),
);

const selection = fc.oneof(
  fc.record({ match: fc.oneof(key, joined('!', key), joined(key, '=', value), fc.constant('x/*')) }),
  fc.record({ selector: fc.oneof(label, joined(label, '!=', value)) }),
  fc.record({ where: joined("@.metadata.annotations['", key, "'] > 1") }),
  fc.constant({ all: 'true' }),
);
const edit = fc.oneof(
  fc.record({ set: joined(key, '=', value) }),
  fc.record({ remove: fc.oneof(key, fc.constant('x/*')) }),
  fc.record({ rename: keyPair }),
  fc.record({ copy: keyPair }),
  fc.record({ replace: joined(key, '=/1/2/') }),
  fc.record({ 'set-label': joined(label, '=', value), copy: keyPair }),
  fc.record({ 'to-label': joined(key, '=', label) }),
  fc.record({ 'remove-label': label }),
);
const rule = fc
  .tuple(selection, edit, fc.constantFrom({}, {}, { overwrite: 'true' }))
  .map((parts) => Object.assign({}, ...parts));
const testCase = fc.record({
  rules: fc.array(rule, { minLength: 2, maxLength: 5 }),
  objects: fc.array(fc.tuple(fc.dictionary(key, value), fc.dictionary(label, value)), { minLength: 12, maxLength: 12 }),
});

const flagsOf = (clauses) => Object.entries(clauses).map(([name, text]) => `--${name}=${text}`);
const stateOf = (items) =>
  Object.fromEntries(
    items.map(({ metadata }) => [metadata.name, [{ ...metadata.annotations }, { ...metadata.labels }]]),
  );
const failuresOf = ({ results }) => Object.keys(results).filter((name) => results[name] === 'failed');

/**
 * Checks that a rules file has the same result as running each of its rules as a separate command.
 * If any command fails for an object, that object must keep its first state, because a rules file does not edit it.
 */
async function expectSameAsCommands({ rules, objects }, sandbox, target) {
  const items = objects.map(([annotations, labels], index) => configMap(`item-${index}`, annotations, { labels }));
  const failed = new Set();
  await target.reset(items);
  for (const clauses of rules) {
    const run = await sandbox.records([...target.args, ...flagsOf(clauses)]);
    expect(run.code, run.stderr).toBeLessThan(2);
    for (const name of failuresOf(run)) failed.add(name);
  }
  const expected = {
    ...stateOf(await target.read()),
    ...stateOf(items.filter(({ metadata }) => failed.has(metadata.name))),
  };

  await target.reset(items);
  const run = await target.runRules(sandbox.write('rules.yaml', { rules }));
  expect(stateOf(await target.read())).toEqual(expected);
  expect(new Set(failuresOf(run))).toEqual(failed);
  return items;
}

const fractionOfRuns = (fraction) => ({
  numRuns: Math.ceil(fc.readConfigureGlobal().numRuns * fraction),
  endOnFailure: true,
});

test('on a cluster, a plan from a rules file has the same result as one command for each rule, and can be undone', async ({
  cluster,
}) => {
  const collection = `/api/v1/namespaces/${cluster.namespace}/configmaps`;
  const target = {
    args: ['cm'],
    read: async () => (await cluster.api('GET', collection)).items,
    async reset(items) {
      await cluster.api('DELETE', collection);
      await Promise.all(items.map((item) => cluster.api('POST', collection, item)));
    },
    async runRules(file) {
      const preview = await cluster.records(['cm', '--rules', file, '--save-plan', 'plan']);
      await cluster.shell('rm -f journal');
      expect((await cluster.run('--apply-plan plan --journal journal')).code).toBe(0);
      return preview;
    },
  };
  const property = fc.asyncProperty(testCase, async (generated) => {
    const items = await expectSameAsCommands(generated, cluster, target);
    expect((await cluster.run('--undo journal')).code).toBe(0);
    expect(stateOf(await target.read())).toEqual(stateOf(items));
  });
  await fc.assert(property, fractionOfRuns(0.02));
});

test('in manifests, a rules file has the same result as one command for each rule', async ({ local }) => {
  const args = ['-f', 'list.json', '--in-place'];
  const target = {
    args,
    read: () => JSON.parse(local.read('list.json')).items,
    reset: (items) => local.write('list.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)),
    runRules: (file) => local.records([...args, '--rules', file]),
  };
  await fc.assert(
    fc.asyncProperty(testCase, async (generated) => {
      await expectSameAsCommands(generated, local, target);
    }),
    fractionOfRuns(0.04),
  );
});
