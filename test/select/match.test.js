import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { conditionHolds, parseMatch } from '../../src/select/match.ts';
import { UsageError } from '../../src/util/errors.ts';

const annotations = { owner: 'team-one', empty: '', 'a8r.io/chat': '#a, b=c', json: '{"a": 1}', [LAST_APPLIED]: '{}' };

test.for([
  ['owner', true],
  ['empty', true],
  ['!empty', false],
  ['!absent', true],
  ['constructor', false],
  ['owner=team-one', true],
  ['owner==team-one', true],
  ['owner=team', false],
  ['owner!=team-two', true],
  ['absent!=x', true],
  ['empty=', true],
  ['absent=', false],
  ['a8r.io/chat=#a, b=c', true],
  ['json={"a": 1}', true],
  ['owner=~one$', true],
  ['owner!~^team', false],
  ['absent!~.*', true],
  ['owner in (a, team-one)', true],
  ['owner notin (a,team-one)', false],
  ['absent notin (a)', true],
  ['a8r.io/*', true],
  ['!a8r.io/*', false],
  ['a8r.io/*=~^#', true],
  ['own* in (x)', false],
  ['kubectl.kubernetes.io/*', false],
  [LAST_APPLIED, true],
])('--match %s gives %s', ([text, expected]) => {
  expect(conditionHolds(parseMatch(text), annotations)).toBe(expected);
});

test.for([
  ['owner = x', /not a condition/],
  ['owner,env', /not a condition/],
  ['!owner=x', /not a condition/],
  ['owner>3', /not a condition/],
  ['=x', /key is empty/],
  ['*', /prefix before '\*' is empty/],
  ['a?b*', /no key can match/],
  [String.raw`a8r\.io/owner`, /no backslashes/],
  ['owner=~', /regular expression is empty/],
  ['owner=~(', /Invalid regular expression/],
  ['owner=~[[:digit:]]', /POSIX/],
  ['owner in ()', /list after "owner in" is empty/],
  ['owner!=a,env=prod', /list of conditions/],
  ['owner!=a env=prod', /list of conditions/],
  ['owner!=a && env=prod', /list of conditions/],
  ["owner notin ('a')", /quoted values/],
  [String.raw`owner!~\Ateam`, /nothing special/],
  [String.raw`owner!~\p{L}`, /nothing special/],
  ['owner!=a, !env', /list of conditions/],
  ['owner!~a,env in (b)', /list of conditions/],
])('--match %s is refused', ([text, cause]) => {
  expect(() => parseMatch(text)).toThrow(cause);
});

test.for([
  ['owner!=a,b', 'a,b'],
  ['owner!= a', ' a'],
  ['owner!~/^a/', '/^a/'],
])('--match %s gets a warning, because it selects almost every object', ([text, value]) => {
  expect(parseMatch(text).warning).toMatchObject({
    code: 'suspicious-negation',
    details: { flag: '--match', key: 'owner', value },
  });
});

test.for(['owner!=a', 'owner=a,b', 'owner!~^a', 'owner!=/a/'])('--match %s gets no warning', (text) => {
  expect(parseMatch(text).warning).toBeUndefined();
});

const key = fc.constantFrom('a', 'ab', 'x.io/a', 'constructor', 'toString');
const word = fc.constantFrom('1', '2', 'x y');

test('each negative form is the exact negation of its positive', () => {
  const pattern = fc.oneof(key, fc.constantFrom('a*', 'x.io/*'));
  fc.assert(
    fc.property(fc.dictionary(key, word), pattern, word, (strings, name, value) => {
      const pairs = [
        [name, `!${name}`],
        [`${name}=${value}`, `${name}!=${value}`],
        [`${name}=~${value}`, `${name}!~${value}`],
        [`${name} in (${value},z)`, `${name} notin (${value},z)`],
      ];
      for (const [positive, negative] of pairs)
        expect(conditionHolds(parseMatch(negative), strings)).toBe(!conditionHolds(parseMatch(positive), strings));
    }),
  );
});

test('the value after == is compared exactly as it was typed', () => {
  fc.assert(
    fc.property(key, fc.string({ unit: 'binary-ascii' }), (name, value) => {
      const condition = parseMatch(`${name}==${value}`);
      expect([
        conditionHolds(condition, { [name]: value }),
        conditionHolds(condition, { [name]: `${value} ` }),
      ]).toEqual([true, false]);
    }),
  );
});

test('any text either parses or is a usage error', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a/.*=!~(), \\[\n', ' in ') }), (text) => {
      try {
        conditionHolds(parseMatch(text), annotations);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
  );
});
