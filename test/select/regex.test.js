import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { conditionHolds, parseMatch } from '../../src/select/match.ts';
import { compileRegex } from '../../src/select/regex.ts';
import { worstCaseStepsOf } from '../../src/select/regex-cost.ts';
import { forEachWithRegexTimeLimit, RegexTimeoutError } from '../../src/select/regex-time-limit.ts';
import { evaluateFilter } from '../../src/select/where/evaluate.ts';
import { parseWhere } from '../../src/select/where/parse.ts';

/** A pattern such as `^(a+)+$` backtracks almost forever on this value. */
const SLOW_VALUE = `${'a'.repeat(50)}!`;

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

const stepsOf = (source) => worstCaseStepsOf(compileRegex(source, 'i', ''))(SLOW_VALUE.length);

test.for([
  '^team-',
  '^(.*)-(.*)@(.*)$',
  String.raw`^([a-z0-9-]+\.)*acme\.com$`,
  String.raw`^\w+(-\w+)*$`,
  String.raw`^(?!team-)(ab)+\(x\)+`,
  `^(${[...'abcdefghijklmnopqrstuvwxyz0123456789'].join('|')})$`,
])('%s needs no timeout on a short value', (source) => {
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
])('%s needs a timeout', (source) => {
  expect(stepsOf(source)).toBeGreaterThan(1e9);
});

test('a long list gives the same results, and the same error, when its values share one timeout', async () => {
  const { acceptsValue: accepts } = parseMatch('owner=~^(a+|b)+\\d*[05]$');
  const values = Array.from({ length: 3000 }, (_, index) => `ab${index}`);
  const warmCache = vi.fn(accepts);
  const found = [];
  const search = forEachWithRegexTimeLimit(
    [...values, SLOW_VALUE],
    warmCache,
    (value) => accepts(value) && found.push(value),
  );
  await expect(search).rejects.toThrow(RegexTimeoutError);
  expect(found).toEqual(values.filter((_, index) => index % 5 === 0));
  expect(warmCache).toHaveBeenCalled();
  await new Promise(setImmediate);
});
