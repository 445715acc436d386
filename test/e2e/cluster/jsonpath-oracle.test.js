import fc from 'fast-check';
import { expect } from 'vitest';
import { parseJsonExactly } from '../../../src/formats/exact-json.ts';
import { compileJsonPathTemplate } from '../../../src/report/jsonpath/print.ts';
import { RunError } from '../../../src/util/errors.ts';
import { test } from '../../support/fixtures.js';
import { defineWidgets } from '../../support/objects.js';

const FAILS = Symbol('fails');

const specs = [
  {
    users: [
      { name: 'myself', n: 1, ratio: 0.5, on: true, user: {}, tags: ['a', 'b', 'c'] },
      { name: 'e2e', n: 20, ratio: 2.5, on: false, user: { password: 'x y' }, tags: [] },
      { name: 'é😀', n: -3, tags: ['d'] },
    ],
    map: { b: 1, a: { name: 'in' }, 10: '', 9: null, 'x.y/z': 'dotted', '😀': 1, '\uffee': 2 },
    text: '<a href="x">&\u2028\x1b[31m\b\f\x7f\n\\',
    floats: [0.0001, 0.00001, 1e-7, 123456.5, 1234567.5, -2.5, 1e20, 1e21, 1.5e300],
    grid: [[1, 2, 3], [4], [], [5, null]],
    big: 'INT64',
  },
  { users: [{ name: 'solo', n: 1, tags: ['e', 'f'] }], grid: [[6, 7]], map: null },
];

/** Creates the test objects. Returns their type, and a function that gives kubectl's output for a template, or FAILS. */
async function createWidgets(cluster) {
  const { type, widget } = await defineWidgets(cluster, {
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
  });
  const items = specs.map((spec, index) => widget(`w${index}`, { 'a8r.io/owner': `team ${index}` }, spec));
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items }).replace('"INT64"', '9223372036854775807');
  await cluster.kubectl('create --validate=false -f -', list);
  const printWithKubectl = (template) =>
    cluster.kubectl(['get', type, '-o', `jsonpath=${template}`]).catch(() => FAILS);
  return { type, printWithKubectl };
}

/** Returns a function that prints a template as the plugin does. It runs in this process, which is faster. */
async function createPrinter(cluster, type) {
  const { stdout } = await cluster.run(`${type} --all -o json`);
  const list = parseJsonExactly(stdout);
  return (template) => {
    try {
      const { print, trim } = compileJsonPathTemplate(template);
      return print({ ...list, items: list.items.map(trim) });
    } catch (error) {
      if (error instanceof RunError) return FAILS;
      throw error;
    }
  };
}

const workingTemplates = String.raw`
kind is {.kind}
{.items[*].metadata.name}
{$.items[0].metadata.name}{ @.kind }{['kind']}
{.items[*]['metadata.name', 'spec.grid']}
{range .items[*]}{.metadata.name}{"\t"}{.status.startTime}{"\n"}{end}
{range .items[*]}[{.metadata.name}, {.spec.map}] {end}
{.items[0].spec.users[?(@.name=="e2e")].user.password}
{.items[*].metadata.annotations.a8r\.io/owner}|{.items[*].metadata.annotations['a8r\.io/owner']}|{.items[0].spec.map['x.y/z']}
{range .items[*]}{range .spec.users[*]}{.name}{$.n},{end};{end}done
{range .items[*].none[*]}x{end}{range.items[1:]}y{ end }
{.items[*].spec}
{.items[0].spec.text}{.items[0].spec.big} {.items[0].spec.floats[*]} {.items[0].spec.map.9}
{.items[0].spec.grid[*][*]}|{.items[0].spec.grid[-1][*]}
{range .items[0].spec.grid[-1][*]}<{@}>{end}
{.items[0].spec.floats[1:8:3]}|{.items[0].spec.floats[-2:]}|{.items[0].spec.floats[0,-1,:2]}|{.items[].kind}
{.items[?(@.spec.big==9223372036854775807)].metadata.name}|{.items[?(@.spec.big>9223372036854775806)].kind}
{.items[0].spec.users[?(@.ratio >= 2.5)].name}|{.items[0].spec.users[?(@.on!=true)].n}|{.items[0].spec.users[?(@.tags[2])].n}
{.items[1].spec..name}|{.items[1].spec.grid..}|{.items[1].spec.users[0].name.*}|{.items[1].spec.grid.*}
{'a\'b'}{"\x41\101\u00e9\xc3\xa9\U0001F600\a\\ }"}{1}{-2.50}{true}}
a{.constructor}{.items.length}{.items[0].spec.text.length}{.__proto__}b`;

const failingTemplates = `
{.items[5]}
{.items[-3]}
{.items[1:0]}
{.items[0:3]}
{.kind[0]}
{.items[0][?(@.a)]}
{.items[0].spec.users[?(@.n=="1")]}
{.items[0].spec.users[?(@.n==1.0)]}
{.items[0].spec.users[?(@.on<true)]}
{.items[0].spec.users[?(@.tags[*]=="a")]}
{.items[?(@.kind=~/W/)]}
{....kind}`;

test('-o jsonpath prints the same text as kubectl, and fails for the same templates', async ({ cluster }) => {
  const { type, printWithKubectl } = await createWidgets(cluster);
  const print = await createPrinter(cluster, type);
  const templates = workingTemplates.trim().split('\n');
  for (const template of templates) {
    const expected = await printWithKubectl(template);
    expect.soft(expected, template).not.toBe(FAILS);
    expect.soft(print(template), template).toBe(expected);
  }
  for (const template of failingTemplates.trim().split('\n')) {
    expect.soft([await printWithKubectl(template), print(template)], template).toEqual([FAILS, FAILS]);
  }
  const all = templates.join('\n');
  expect(await cluster.run([type, '--all', '-o', `jsonpath=${all}`])).toMatchObject({
    code: 0,
    stdout: await printWithKubectl(all),
  });
});

const oneOf = fc.constantFrom;
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const sliceBound = oneOf('', '', '0', '1', '2', '-1', '-2');
const indexOrSlice = fc.oneof(
  oneOf('*', '*', '0', '1', '-1'),
  joined(sliceBound, oneOf(':'), sliceBound, oneOf('', ':', ':2')),
);
const brackets = fc.array(indexOrSlice, { minLength: 1, maxLength: 2 }).map((members) => `[${members}]`);
const operator = oneOf('==', '!=', '<', ' <= ', '>', ' >= ');
const filter = fc
  .oneof(
    oneOf('@.on', '@.user.password', '@.tags[1]'),
    joined(oneOf('@.n'), operator, oneOf('1', '-3', '@.n', '@.none')),
    joined(oneOf('@.name'), operator, oneOf('"e2e"', "'n'", '"é"')),
    joined(oneOf('@.ratio', '@.on'), operator, oneOf('0.5', 'true')),
  )
  .map((predicate) => `[?(${predicate})]`);
const path = fc.oneof(
  joined(oneOf('.users'), fc.oneof(brackets, filter), oneOf('', '.name', "['n','ratio']", '.tags[*]', '.none')),
  joined(oneOf('.grid', "['grid']"), brackets, fc.oneof(oneOf(''), brackets)),
  joined(oneOf('.floats', '.map', '.text', '.none'), fc.oneof(oneOf('', '.a', '.9'), brackets)),
);
const action = fc.oneof(
  path.map((steps) => `{${steps}}`),
  joined(oneOf('{range '), path, oneOf('}'), oneOf('{@}', '{.name}', '{$.n}'), oneOf(',', '{"\\n"}'), oneOf('{end}')),
);
const template = fc.oneof(
  joined(oneOf('{.items'), brackets, oneOf('.spec'), path, oneOf('}', '} text')),
  joined(oneOf('{range .items'), oneOf('[*]', '[0]'), oneOf('.spec}'), action, action, oneOf('{end}')),
);

test('-o jsonpath prints the same text as kubectl for randomly generated templates', { timeout: 300_000 }, async ({
  cluster,
}) => {
  const { type, printWithKubectl } = await createWidgets(cluster);
  const print = await createPrinter(cluster, type);
  const numRuns = Math.ceil(fc.readConfigureGlobal().numRuns / 3);
  let nonEmptyOutputs = 0;
  await fc.assert(
    fc.asyncProperty(template, async (text) => {
      const expected = await printWithKubectl(text);
      expect(print(text)).toBe(expected);
      if (expected !== FAILS && expected !== '') nonEmptyOutputs++;
    }),
    { numRuns },
  );
  expect(nonEmptyOutputs).toBeGreaterThan(numRuns / 3);

  // kubectl visits the keys of a map in random order, so sort the values before comparing them.
  const sorted = (text) => (text === FAILS ? text : text.split('\0').sort());
  const wildcardPath = joined(
    oneOf('', '.users[*]', '.map', '.grid'),
    oneOf('.*', '..', '..name', '.*.*', '...*', "..['n']"),
  );
  await fc.assert(
    fc.asyncProperty(wildcardPath, async (steps) => {
      const text = `{range .items[*].spec${steps}}{@}{"\\x00"}{end}`;
      expect(sorted(print(text))).toEqual(sorted(await printWithKubectl(text)));
    }),
    { numRuns: Math.ceil(numRuns / 4) },
  );
});
