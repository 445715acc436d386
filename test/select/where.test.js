import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { annotationKeysInFilter, filterReadsOnlyMetadata } from '../../src/select/where/analyze-filter.ts';
import { evaluateFilter } from '../../src/select/where/evaluate.ts';
import { MAX_FILTER_DEPTH, MAX_FILTER_LENGTH, parseWhere } from '../../src/select/where/parse.ts';
import { UsageError } from '../../src/util/errors.ts';
import { textOf } from '../support/options.js';

const object = {
  metadata: {
    name: 'api',
    annotations: { 'a8r.io/owner': 'x', size: '10', on: 'true', empty: '', [LAST_APPLIED]: 'hidden' },
  },
  spec: { replicas: 3, ports: [{ port: 80 }, { port: 443 }, { port: 8080 }], labels: { a: { b: 1 } }, nothing: null },
  status: {
    conditions: [
      { type: 'Ready', status: 'False' },
      { type: 'Synced', status: 'True' },
    ],
  },
};
const selects = (text, value = object) => evaluateFilter(parseWhere(text), value);

test.for([
  ["@.metadata.annotations.a8r.io/owner == 'x'", true],
  ["@.metadata.annotations['a8r.io/owner'] == 'x'", true],
  ['@.spec.labels.a.b == 1', true],
  ['@.metadata.annotations.size > 5', true],
  ["@.metadata.annotations.size > '5'", false],
  ['@.metadata.annotations.on == true', true],
  ['@.metadata.annotations.empty == 0', false],
  ['@.metadata.annotations.empty', true],
  ['@.metadata.annotations.constructor', false],
  ['@.metadata.name.length', false],
  ['@.spec.ports.length', false],
  ["@.spec.absent != 'x'", false],
  ["!(@.spec.absent == 'x')", true],
  ["@.spec.nothing != 'x'", false],
  ["@.spec != 'x'", false],
  ['@.metadata.name !~ /^web/', true],
  ['@.metadata.name!~/^API/i', false],
  ['@.spec.absent !~ /x/', false],
  ['@.spec.ports !~ /x/', false],
  ['@.spec.ports[*].port !~ /^443$/', false],
  ['@.spec.ports[*].port !~ /^22$/', true],
  ['!@.spec.absent', true],
  ['@.spec.absent && @.spec.absent || @.spec.replicas', true],
  ['@.spec.absent && (@.spec.absent || @.spec.replicas)', false],
  ['@.metadata.name =~ /^A[/p]/i', true],
  ['@.spec.ports[*].port == 443', true],
  ['@.spec.ports[-1].port == 8080', true],
  ['@.spec.ports[-2].port == 8080', false],
  ['@.spec.ports[0:2].port == 8080', false],
  ['@.spec.ports[0,2].port == 8080', true],
  ['@..port == 443', true],
  ["@.metadata.annotations.* == 'x'", true],
  ["@.metadata.annotations.* == 'hidden'", false],
  ["@.status.conditions[?(@.type=='Ready')].status == 'False'", true],
  ["@.status.conditions[?(@.type=='Synced')].status == 'False'", false],
  ['jsonpath={"NAME"}{.items[?(@.spec)]..name}', true],
  ['?(@.spec.replicas >= 3)', true],
  ['{.items[?(@.spec.replicas < 3)].metadata.name}', false],
  ["{range.items[?(@.metadata.name == 'api')]}{.status.conditions[?(@.type=='x')].status}{'}'}{end}", true],
])('%s gives %s', ([text, expected]) => {
  expect(selects(text)).toBe(expected);
});

test.for([
  ["@.a = 'x'", 5, /single =/],
  ["@.a === 'x'", 5, /not an operator/],
  ["@.a 'x'", 5, /expected an operator/],
  ["'x'", 1, /needs a path/],
  ['@.a != null', 8, /path alone/],
  ['1 == 1', 1, /needs a path/],
  ['@.a == team', 8, /not quoted/],
  ["metadata.name == 'x'", 1, /begins with @/],
  ["@.a.includes('x')", 13, /cannot call/],
  ['process.exit(1)', 1, /cannot call/],
  ['@.a == ‘x’', 8, /typographic/],
  ["@.a == 'x", 8, /not closed/],
  ['@.a ==', 7, /the filter ends/],
  ['@.a and @.b', 5, /&& or \|\|/],
  ["!@.a == 'x'", 1, /parentheses/],
  ['@', 2, /whole object/],
  ['@.a =~ //', 8, /empty/],
  ['@.metadata.annotations.a/b/c', 24, /not a valid annotation key/],
  ['{range .items[*]}{.metadata.name}{end}', 1, /no filter/],
  ['{.items[?(@.a)][?(@.b)].metadata.name}', 16, /second time/],
  ['{.items[?(@.a)].metadata.name} && @.b', 31, /second time/],
  ['{.items[?(@.a)][0].metadata.name}', 16, /second time/],
])('%s is refused at position %i', ([text, position, cause]) => {
  expect.assertions(2);
  try {
    parseWhere(text);
  } catch (error) {
    expect(error.message).toContain(`at position ${position}:`);
    expect(textOf(error)).toMatch(cause);
  }
});

test('a filter past the limit of length or nesting is refused', () => {
  const nested = (depth) => `${'('.repeat(depth)}@.spec${')'.repeat(depth)}`;
  expect(selects(nested(MAX_FILTER_DEPTH))).toBe(true);
  expect(() => parseWhere(nested(MAX_FILTER_DEPTH + 1))).toThrow(/nested deeper/);
  expect(() => parseWhere(`${'!'.repeat(5000)}@.a`)).toThrow(/nested deeper/);
  expect(() => parseWhere('@.a[?('.repeat(1000))).toThrow(/nested deeper/);
  expect(() => parseWhere(`@.a == '${'x'.repeat(MAX_FILTER_LENGTH)}'`)).toThrow(/longer than/);
});

test('the annotation keys that a filter names are found, and so is whether it reads only metadata', () => {
  const onObject = parseWhere(
    "@.metadata.annotations.a == 'x' || !@.metadata.annotations['b.io/c'] || @.metadata.labels.d",
  );
  const template = parseWhere('@.spec.template.metadata.annotations.e');
  expect([annotationKeysInFilter(onObject, 'annotations'), filterReadsOnlyMetadata(onObject)]).toEqual([
    ['a', 'b.io/c'],
    true,
  ]);
  expect([
    annotationKeysInFilter(template, 'annotations'),
    annotationKeysInFilter(template, 'template.annotations'),
  ]).toEqual([[], ['e']]);
  expect(
    [template, parseWhere('@..name'), parseWhere('@.metadata.name == @.spec.a')].map(filterReadsOnlyMetadata),
  ).toEqual([false, false, false]);
});

test('any combination of comparisons means what the same logic means in JavaScript', () => {
  const leaf = fc
    .tuple(fc.constantFrom('a', 'b'), fc.constantFrom('==', '!=', '<', '>='), fc.nat(2))
    .map(([key, operator, number]) => ({
      text: `@.${key} ${operator} ${number}`,
      holds: ({ [key]: n }) =>
        n !== undefined && { '==': n === number, '!=': n !== number, '<': n < number, '>=': n >= number }[operator],
    }));
  const { filter } = fc.letrec((tie) => ({
    filter: fc.oneof(
      { maxDepth: 4 },
      leaf,
      tie('filter').map((a) => ({ text: `!(${a.text})`, holds: (o) => !a.holds(o) })),
      fc.tuple(tie('filter'), tie('filter'), tie('filter')).map(([a, b, c]) => ({
        text: `(${a.text} || ${b.text} && ${c.text})`,
        holds: (o) => a.holds(o) || (b.holds(o) && c.holds(o)),
      })),
    ),
  }));
  fc.assert(
    fc.property(filter, fc.dictionary(fc.constantFrom('a', 'b'), fc.nat(2)), ({ text, holds }, value) => {
      expect(selects(text, value)).toBe(holds(value));
    }),
  );
});

test('any quoted string is compared as plain text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(selects(`@.a == ${JSON.stringify(text)}`, { a: text })).toBe(true);
      expect(selects(`@.a == ${JSON.stringify(text)}`, { a: `${text}!` })).toBe(false);
    }),
  );
});

test('any text either parses and evaluates, or is a usage error', () => {
  const token = fc.constantFrom(
    ...'@.[]()?!*\'"\\/-:,1 ',
    '@.spec',
    '.ports',
    '==',
    '=~',
    '&&',
    '{.items[?(',
    ')]',
    '}',
  );
  fc.assert(
    fc.property(fc.string({ unit: token }), (text) => {
      try {
        selects(text);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    { numRuns: 5000 },
  );
});
