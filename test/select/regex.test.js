import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { conditionHolds, parseMatch } from '../../src/select/match.ts';
import { compileRegex } from '../../src/select/regex.ts';
import { worstCaseOf } from '../../src/select/regex-cost.ts';
import { forEachInTime, SlowRegex } from '../../src/select/regex-guard.ts';
import { evaluateFilter } from '../../src/select/where/evaluate.ts';
import { parseWhere } from '../../src/select/where/parse.ts';
import { test } from '../support/fixtures.js';
import { configMap } from '../support/objects.js';

const TRAP = `${'a'.repeat(50)}!`;

test.for([
  ['^.$', '😀', true],
  ['^..$', '😀', false],
  ['[😀]', '😁', false],
  ['^a😀?$', 'a', true],
  [String.raw`^\@{.}[\w-.]$`, '@{😀}-', true],
  [String.raw`^\u{1F600}$`, '😀', true],
  [String.raw`\ud83d`, '😀', true],
])('/%s/ on %s gives %s, in --match and in --where', ([source, value, expected]) => {
  expect(conditionHolds(parseMatch(`d=~${source}`), { d: value })).toBe(expected);
  expect(evaluateFilter(parseWhere(`@.d =~ /${source}/`), { d: value })).toBe(expected);
});

test('on text with no emoji, a pattern means what it does without the u flag', () => {
  const pieces = String.raw`a b - . @ é { } ] [ [^ ( ) | * + ? ^ $ {2} {1, \w \d \- \@ \. \] \[ \\ \é \e \b \0`.split(
    ' ',
  );
  const source = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 7 }).map((list) => list.join(''));
  const text = fc.string({ unit: fc.constantFrom(...'ab-.@é{}[]\\1e,'), minLength: 8, maxLength: 20 });
  const compiles = (pattern) => {
    try {
      return Boolean(new RegExp(pattern));
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(source.filter(compiles), text, (pattern, value) => {
      expect(value.replace(compileRegex(pattern, 'g', ''), '<$&>')).toBe(
        value.replace(new RegExp(pattern, 'g'), '<$&>'),
      );
    }),
    { numRuns: 5000 },
  );
});

const stepsOf = (source) => worstCaseOf(compileRegex(source, 'i', ''))(TRAP.length);

test.for([
  '^team-',
  '^(.*)-(.*)@(.*)$',
  String.raw`^([a-z0-9-]+\.)*acme\.com$`,
  String.raw`^\w+(-\w+)*$`,
  String.raw`^(?!team-)(ab)+\(x\)+`,
  `^(${[...'abcdefghijklmnopqrstuvwxyz0123456789'].join('|')})$`,
])('%s needs no watchdog on a short value', (source) => {
  expect(stepsOf(source)).toBeLessThan(1e8);
});

test.for([
  '^(a+)+$',
  '^(a|a)*$',
  '((a+))+$',
  '(a?){50}a{50}',
  String.raw`^(\S+\.)*$`,
  String.raw`^(\w+_)*$`,
  String.raw`^(\w+\s?)*$`,
  '^(?=(?<n>a+)+$)',
  `${'a*'.repeat(12)}$`,
  `${'a?'.repeat(40)}$`,
  `${'(a|a)'.repeat(40)}$`,
])('%s needs a watchdog', (source) => {
  expect(stepsOf(source)).toBeGreaterThan(1e9);
});

test.concurrent.for([
  ['--match', 'owner=~^(a+)+$', '--set', 'b=1'],
  ['--where', String.raw`@.metadata.annotations.owner =~ /^(?=a)(A+)+\1$/i`, '--set', 'b=1'],
  ['--replace', 'owner=/^(a+)+$/x/'],
])('a runaway expression in %s is refused, and nothing is written', async (args, { local, expect }) => {
  const content = JSON.stringify(configMap('trap', { owner: TRAP }));
  local.write('a.json', content);
  const { code, stderr } = await local.run(['-f', 'a.json', '--in-place', ...args]);
  expect([code, local.read('a.json')]).toEqual([1, content]);
  expect(stderr).toMatch(/limit of 2 seconds, on a value of 51 characters\n.*configmap\/trap/);
  expect(stderr).not.toContain(TRAP);
});

test('a long list gives the same results, and the same refusal, when its values share a watchdog', async () => {
  const { accepts } = parseMatch('owner=~^(a+|b)+\\d*[05]$');
  const values = Array.from({ length: 3000 }, (_, index) => `ab${index}`);
  const rehearse = vi.fn(accepts);
  const found = [];
  const search = forEachInTime([...values, TRAP], rehearse, (value) => accepts(value) && found.push(value));
  await expect(search).rejects.toThrow(SlowRegex);
  expect(found).toEqual(values.filter((_, index) => index % 5 === 0));
  expect(rehearse).toHaveBeenCalled();
  await new Promise(setImmediate);
});

test('a signal ends a search in which every value is slow, but within the limit', async ({ cluster }) => {
  const slow = Array.from({ length: 500 }, (_, index) => [`c${index}`, { owner: `${'a'.repeat(20)}!${index}` }]);
  await cluster.seed(Object.fromEntries(slow));
  const { child, output, done } = cluster.launch('cm --match owner=~^(a+)+$ -v 1');
  await vi.waitFor(() => expect(output.stderr).toContain('/configmaps'), 20_000);
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 143, stderr: expect.stringContaining('Interrupted. Nothing was written.') });
});
