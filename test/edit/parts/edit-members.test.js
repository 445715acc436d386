import '../../support/seed.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editMembers } from '../../../src/edit/parts/edit-members.ts';
import { LAST_APPLIED } from '../../../src/model/keys.ts';
import { formatKeyAndPath, parseKeyAndPath } from '../../../src/model/member-path.ts';
import { invocationOf } from '../../support/options.js';
import { annotationsAfter, valueAfter } from '../../support/value-parts.js';

test.for([
  ['--set k:.a=x', undefined, '{"a":"x"}'],
  ['--set k:.a.b:=12345678901234567890', '{"z": 1.0}', '{"z": 1.0, "a": {"b":12345678901234567890}}'],
  ['--set k:.b=x:=y --set k:["c.d"]:=null', '{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "b": "x:=y",\n  "c.d": null\n}\n'],
  ['--set k:.a=a', '{"a":"\\u0061"}', '{"a":"\\u0061"}'],
  ['--set k:.a:={"x":1,"y":2}', '{"a":{"y":2, "x":1}}', '{"a":{"y":2, "x":1}}'],
  ['--set k:.a:=9007199254740993 --overwrite', '{"a":9007199254740992}', '{"a":9007199254740993}'],
  ['--set k:.a= --allow-empty', '{}', '{"a":""}'],
  ['--set k:.a=5 --overwrite', '{"a":5}', 'member-type-changes'],
  ['--set k:.a:=5 --overwrite', '{"a":"5"}', '{"a":5}'],
  ['--set k:[1].a=x', '[{}]', 'member-not-creatable'],
  ['--set k:.a.b=x', '{"a":1}', 'member-not-creatable'],
  ['--set k:.a=x', '{"a":"1","a":"2"}', 'duplicate-member'],
  ['--set k:.a=x', '{"b":1,}', 'value-not-json'],
  ['--set k:.a=x', '', 'value-not-json'],
  ['--remove k:.a', 'text', 'value-not-json'],
  ['--remove k:.a', undefined, undefined],
  ['--remove k:.a.b', '{"a":1}', '{"a":1}'],
  ['--remove k:.a', '{"a":1}', '{}'],
  ['--remove k:[0] --remove k:[2] --remove k:[0] --set k:[1].a=x', '[0, {}, 2, 3]', '[{"a":"x"}, 3]'],
  ['--remove k:[0] --remove k:[1].a', '[0,{"a":1},{"a":2}]', '[{},{"a":2}]'],
  ['--replace k:.a=/o/"/', '{"a":"old","b":"old"}', '{"a":"\\"ld","b":"old"}'],
  ['--replace k:.a=/5/10/', '{"a":5}', '{"a":10}'],
  ['--replace k:.a=/5/x/', '{"a":5}', 'member-type-changes'],
  ['--replace k:.b=/^/x/', '{"a":5}', '{"a":5}'],
  ['--set k=http://a:.b:=c', undefined, 'http://a:.b:=c'],
])('%s turns %j into %j', async ([args, before, after]) => {
  expect(await valueAfter(args, before)).toBe(after);
});

test.for([
  ['--set k:.a.b:=2', false],
  ['--set k:.a.b:=2 --overwrite', true],
  ['--set k:.a.b:=2 --match k', true],
  ['--set k:.a.b:=2 --match k:.a', true],
  ['--set k:.a.b:=2 --match k:.a.b=1', true],
  ['--set k:.a.b:=2 --match k:.a.b=1 --overwrite=false', false],
  ['--set k:.a.b:=2 --where @.metadata.annotations.k', true],
  ['--set k:.a.b:=2 --match k:.c', false],
  ['--set k:.a.b:=2 --replace k:.c=/x/y/', false],
  ['--set k:.a:=2 --match k:.a.b', false],
  ['--set k=2 --match k:.a.b', false],
  ['--set k:.new:=2 --remove k:.c --overwrite=false', true],
])('the overwrite rule allows %s: %s', async ([args, isAllowed]) => {
  expect((await valueAfter(args, '{"a":{"b":1},"c":"x"}')) !== 'overwrite-needed').toBe(isAllowed);
});

test.for([
  ['--replace d/*.logs:[0].s=/old/new/', '[{"s":"new"}]', '[{"s":"new"}]'],
  ['--replace d/*.logs=/old/new/', '[{"s":"new"}]', '[{"s":"new"}]'],
  ['--set d/*.logs:[0].s=x --set d/a.logs:[0].s=y --overwrite', '[{"s":"y"}]', '[{"s":"x"}]'],
  ['--remove d/*.logs:[0].s --set d/a.logs:[0].t=y', '[{"t":"y"}]', '[{}]'],
])('with a pattern, %s edits each key that matches', async ([args, a, b]) => {
  const before = { 'd/a.logs': '[{"s":"old"}]', 'd/b.logs': '[{"s":"old"}]', 'd/a.tags': 'old' };
  expect(await annotationsAfter(args, before)).toEqual({ 'd/a.logs': a, 'd/b.logs': b, 'd/a.tags': 'old' });
});

test('a pattern never reaches last-applied-configuration', async () => {
  const annotations = { [LAST_APPLIED]: '{"a":1}' };
  expect(await annotationsAfter('--remove kubectl*:.a --add-item *-configuration=a', annotations)).toEqual(annotations);
});

test.for([
  `--set ${LAST_APPLIED}:.data.password=eA==`,
  `--remove ${LAST_APPLIED}:.data.missing`,
  '--replace kapp*:.data.password=/^e/x/',
  `--remove-item ${LAST_APPLIED}=a`,
])("%s tells nothing about a Secret's data", async (args) => {
  const copy = '{"kind":"Secret","data":{"password":"eA=="}}';
  const annotations = { [LAST_APPLIED]: copy, 'kapp.k14s.io/original': copy };
  expect(await annotationsAfter(args, annotations, { kind: 'Secret' })).toBe('part-of-secret-data');
});

test.for([
  ['--set k:=1', /no JSON path/],
  ['--set k:.=1', /JSON path/],
  ['--set k:[*].a=1', /JSON path/],
  ['--set k:.a', /has no '='/],
  ['--set k:.a=', /empty value for k:.a/],
  ['--set k:.a:= --allow-empty', /is empty/],
  ['--set k:.a:=10,,', /not JSON/],
  ['--set k*=1', /one exact key/],
  ['--set *:.a=1', /too wide/],
  ['--set k:.a=1 --remove k:.a.b', /both write k/],
  ['--set k:.a=1 --remove k', /both write k/],
  ['--remove k:', /is empty/],
  ['--remove k:.a=1', /takes a key/],
  ['--replace k:.a:=/a/b/', /no plain '='/],
  ['--set-label k:.a=1', /not a valid label key/],
  ['--set-from k:.a=1', /not a valid annotation key/],
])('%s is a usage error', async ([args, message]) => {
  await expect(invocationOf(`cm --all ${args}`)).rejects.toThrow(message);
});

const space = fc.constantFrom('', ' ', '\n  ', '\t', '\r\n');
const spaced = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''));
const name = fc.constantFrom('a', 'b', 'a.b', '', '0', '"', '😀');
const { object: document } = fc.letrec((tie) => ({
  value: spaced(
    fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('1.0', '-1E2', '12345678901234567890', 'null', 'true', '"\\u0061"', '"},]"'),
      tie('object'),
      fc.array(tie('value'), { maxLength: 3 }).map((values) => `[${values}]`),
    ),
  ),
  object: fc
    .uniqueArray(fc.tuple(name, space, space, tie('value')), { selector: ([key]) => key, minLength: 1, maxLength: 3 })
    .map(
      (members) =>
        `{${members.map(([key, before, after, value]) => `${before}${JSON.stringify(key)}${after}:${value}`)}}`,
    ),
}));

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([step, child]) => [[step], ...pathsIn(child).map((path) => [step, ...path])]);
}

const documentAndPath = document.chain((text) =>
  fc.tuple(fc.constant(text), fc.constantFrom(...pathsIn(JSON.parse(text)))),
);
const parentAt = (value, path) => path.slice(0, -1).reduce((parent, step) => parent[step], value);
const edited = (text, edit) => editMembers('k', text, [edit]).value;

test("setting a member replaces that member's text, and no other byte", () => {
  fc.assert(
    fc.property(documentAndPath, ([text, path]) => {
      const expected = JSON.parse(text);
      const oldValue = parentAt(expected, path)[path.at(-1)];
      parentAt(expected, path)[path.at(-1)] = 'new';
      const after = edited(text, { type: 'set-member', path, json: '"new"' });
      expect(JSON.parse(after)).toEqual(expected);
      const [start, end] = after.split('"new"');
      expect([text.startsWith(start), text.endsWith(end)]).toEqual([true, true]);
      expect(JSON.parse(text.slice(start.length, -end.length))).toEqual(oldValue);
    }),
  );
});

test('removing a member cuts out one piece of the text', () => {
  fc.assert(
    fc.property(documentAndPath, ([text, path]) => {
      const expected = JSON.parse(text);
      const parent = parentAt(expected, path);
      if (Array.isArray(parent)) parent.splice(path.at(-1), 1);
      else delete parent[path.at(-1)];
      const after = edited(text, { type: 'remove-member', path });
      expect(JSON.parse(after)).toEqual(expected);
      const firstDifference = after.split('').findIndex((char, index) => char !== text[index]);
      expect(firstDifference < 0 || text.endsWith(after.slice(firstDifference))).toBe(true);
    }),
  );
});

test('adding a member and removing it again gives back every byte', () => {
  fc.assert(
    fc.property(documentAndPath, ([text, siblingPath]) => {
      fc.pre(typeof siblingPath.at(-1) === 'string');
      const path = siblingPath.with(-1, 'new');
      const after = edited(text, { type: 'set-member', path, json: '[1]' });
      expect(parentAt(JSON.parse(after), path).new).toEqual([1]);
      expect(edited(after, { type: 'remove-member', path })).toBe(text);
    }),
  );
});

test('a printed path is read back as the same path', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string({ unit: 'binary' }), name, fc.nat(99)), { minLength: 1 }), (path) => {
      expect(parseKeyAndPath(formatKeyAndPath('k', path), '--set')).toEqual({ key: 'k', path });
    }),
  );
});
